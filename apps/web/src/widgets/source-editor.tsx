import { useEffect, useRef, type ReactNode } from 'react';

interface SourceEditorProps {
  label: string;
  text: string;
  onChange: (text: string) => void;
  /** On Ctrl-Enter. */
  onSubmit: () => void;
  /** Leaving the page would lose it. */
  isUnsaved?: boolean;
  short?: boolean;
}

/** Plain text with line numbers, since the parser's errors name lines. Tab is left to move the focus. */
export function SourceEditor({ label, text, onChange, onSubmit, isUnsaved, short }: SourceEditorProps): ReactNode {
  const gutter = useRef<HTMLPreElement>(null);
  useEffect(() => {
    const warn = (event: Event): void => event.preventDefault();
    if (isUnsaved) addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isUnsaved]);
  return (
    <div className={short ? 'editor short' : 'editor'}>
      <pre ref={gutter} aria-hidden>
        {text
          .split('\n')
          .map((_, at) => at + 1)
          .join('\n')}
      </pre>
      <textarea
        aria-label={label}
        value={text}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        onChange={({ target }) => onChange(target.value)}
        onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && onSubmit()}
      />
    </div>
  );
}
