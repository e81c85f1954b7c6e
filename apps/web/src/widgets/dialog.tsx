import { useState, type ReactNode } from 'react';
import { useWrite } from '../api/writes';
import { Failure } from './loaded';

function open(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

interface DialogProps {
  label: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own, which holds the focus, closes on Escape, and gives the focus back. */
export function Dialog({ label, className, onClose, children }: DialogProps): ReactNode {
  return (
    <dialog
      ref={open}
      aria-label={label}
      className={className}
      onClose={onClose}
      onMouseDown={({ target, currentTarget }) => target === currentTarget && currentTarget.close()}
    >
      <div>{children}</div>
    </dialog>
  );
}

interface ActionProps {
  label: string;
  question: string;
  kind?: 'primary' | 'danger';
  /** A reason why it cannot be done now. */
  unless?: string | false;
  /** Looks again at what would follow, and holds the answer back while `isChecking`. */
  onAsk?: () => void;
  isChecking?: boolean;
  act: () => Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

/** A button that changes the cluster, after saying what that will do. A refusal is shown in place. */
export function Action({ label, question, kind, unless, onAsk, isChecking, act, children }: ActionProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const write = useWrite(act, () => setAsking(false));
  const ask = (): void => {
    write.reset();
    onAsk?.();
    setAsking(true);
  };
  return (
    <>
      <button className={kind} disabled={Boolean(unless)} title={unless || undefined} onClick={ask}>
        {label}
      </button>
      {isAsking && (
        <Dialog label={question} onClose={() => setAsking(false)}>
          <h2>{question}</h2>
          <div className="stack">{children}</div>
          <Failure error={write.error} />
          <footer className="actions">
            <button onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>Back</button>
            <button
              className={kind === 'danger' ? 'danger solid' : 'primary'}
              disabled={write.isPending || isChecking}
              onClick={() => write.mutate()}
            >
              {label}
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
