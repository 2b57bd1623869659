import type { ReactNode } from 'react';
import type { Endpoint } from '../api/client';
import { say } from '../language/language';
import { Notice } from '../parts/states';
import { fieldLabel } from './change-details';
import { ChangeList } from './changes';
import type { Conflict } from './saving';

/** Says what has changed since a form opened, and where saving it would replace that. */
export function ConflictNotice({ conflict, opened }: { conflict: Conflict; opened: Endpoint }): ReactNode {
  const theirs = conflict.changes.filter(
    ({ version, type }) => version > opened.version && type !== 'secret_revealed',
  );
  const contested = conflict.edited
    .filter((name) => theirs.some(({ type, data }) => type === 'edited' && name in data))
    .map((name) => fieldLabel(name, opened))
    .join(', ');
  return (
    <Notice tone="bad">
      <div className="stack">
        <h2 tabIndex={-1}>
          {say(
            'Not saved: the endpoint changed while you were editing it.',
            'No se guardó: el endpoint cambió mientras lo editabas.',
          )}
        </h2>
        <ChangeList changes={theirs} endpoint={conflict.current} />
        <p>
          {say(
            'What you typed is still here. Saving again changes only what you edited.',
            'Lo que escribiste sigue aquí. Si guardas de nuevo, solo cambia lo que editaste.',
          )}
        </p>
        {contested && (
          <strong>
            {say(
              `You edited these too, and where they clash your values win: ${contested}.`,
              `Tú también editaste esto, y en caso de conflicto quedarán tus valores: ${contested}.`,
            )}
          </strong>
        )}
      </div>
    </Notice>
  );
}
