import { useIsMutating } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { say } from '../language/language';

/**
 * The browser's own modal, which holds the focus, closes on Escape and gives the focus back. It stays open while a
 * write is out, since closing would not stop the write and would hide its answer.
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
  const isWriting = useIsMutating() > 0;
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => isWriting && event.preventDefault()}
      // A browser lets a second Escape close a dialog that refused the first.
      onClose={() => (isWriting ? dialog.current?.showModal() : onClose())}
    >
      <div className="stack">
        <form method="dialog" className="row spread">
          <h2 id={id}>{title}</h2>
          <button className="quiet" disabled={isWriting} aria-label={say('Close', 'Cerrar')}>
            <X />
          </button>
        </form>
        {children}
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
  const isWriting = useIsMutating() > 0;
  return (
    <button
      type="button"
      disabled={isWriting}
      className={primary ? 'primary' : undefined}
      onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
    >
      {children}
    </button>
  );
}
