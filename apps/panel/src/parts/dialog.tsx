import { useIsMutating } from '@tanstack/react-query';
import { X } from 'lucide-react';
import {
  createContext,
  type ReactNode,
  use,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { say } from '../language/language';

const Holding = createContext<{ isHeld: boolean; hold?: (isHeld: boolean) => void }>({ isHeld: false });

/** Keeps the enclosing dialog open for as long as closing it would lose something. */
export function useHoldOpen(wouldLose: boolean): void {
  const { hold } = use(Holding);
  useLayoutEffect(() => {
    hold?.(wouldLose);
    return () => hold?.(false);
  }, [hold, wouldLose]);
}

/**
 * The browser's own modal, which holds the focus, closes on Escape and gives the focus back. It stays open while a
 * write is out, since closing would not stop the write and would hide its answer, and while its content holds it.
 */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [wouldLose, hold] = useState(false);
  const isHeld = useIsMutating() > 0 || wouldLose;
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => isHeld && event.preventDefault()}
      // A browser lets a second Escape close a dialog that refused the first.
      onClose={() => (isHeld ? dialog.current?.showModal() : onClose())}
    >
      <div className="stack">
        <form method="dialog" className="row spread">
          <h2 id={id}>{title}</h2>
          <button className="quiet" disabled={isHeld} aria-label={say('Close', 'Cerrar')}>
            <X />
          </button>
        </form>
        <Holding value={{ isHeld, hold }}>{children}</Holding>
      </div>
    </dialog>
  );
}

/** Closes the dialog that it is in. */
export function CloseButton({
  children = say('Cancel', 'Cancelar'),
  primary,
}: {
  children?: string;
  primary?: boolean;
}): ReactNode {
  const { isHeld } = use(Holding);
  return (
    <button
      type="button"
      disabled={isHeld}
      className={primary ? 'primary' : undefined}
      onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
    >
      {children}
    </button>
  );
}
