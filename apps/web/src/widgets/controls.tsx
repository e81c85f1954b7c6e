import { useState, type ReactNode } from 'react';
import { setParams, useParam } from '../navigation/location';

/** Keeps its text in the address, as `?q=`. */
export function FilterBox({ label }: { label: string }): ReactNode {
  const value = useParam('q');
  return (
    <input
      type="search"
      className="filter"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => setParams({ q: target.value })}
    />
  );
}

interface ChoiceProps {
  label: string;
  /** The parameter of the address that holds the choice. */
  param: string;
  /** Labels by value. The empty value is the default. */
  options: Readonly<Record<string, string>>;
}

export function Choice({ label, param, options }: ChoiceProps): ReactNode {
  const chosen = useParam(param);
  return (
    <div className="choice" role="group" aria-label={label}>
      {Object.entries(options).map(([value, text]) => (
        <button key={value} aria-pressed={value === chosen} onClick={() => setParams({ [param]: value })}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  );
}

/** Its content is made only once it is opened. */
export function Disclosure({ summary, children }: { summary: string; children: () => ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}
