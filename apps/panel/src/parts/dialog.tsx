import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { say } from '../language/language';

/** The browser's own modal, which holds the focus, closes on Escape and gives the focus back. */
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
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <form method="dialog" className="row spread">
          <h2 id={id}>{title}</h2>
          <button className="quiet" aria-label={say('Close', 'Cerrar')}>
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
  return (
    <button
      type="button"
      className={primary ? 'primary' : undefined}
      onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
    >
      {children}
    </button>
  );
}
