import type { ReactNode } from 'react';
import type { Write } from '../api/writes';
import { CloseButton, Dialog } from './dialog';
import { Failure } from './states';

interface Props {
  readonly title: string;
  /** The label of the button that makes the write. */
  readonly verb: string;
  readonly write: Write<unknown>;
  readonly onClose: () => void;
  /** What the write will do. */
  readonly children: ReactNode;
}

/** Asks before a write that stops or removes something. */
export function ConfirmDialog({ title, verb, write, onClose, children }: Props): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Failure error={write.error} />
      <div className="row end">
        <CloseButton />
        <button className="danger" disabled={write.isPending} onClick={() => write.mutate()}>
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
