import type { ReactNode } from 'react';
import { count } from '../language/format';
import { say } from '../language/language';
import { Notice } from '../parts/states';
import type { ReceiptPage } from './receipt-pages';
import { keyOf } from './sealed-history';

const PROBLEMS: Record<ReceiptPage['altered'][number]['problem'], [en: string, es: string]> = {
  changed: ['It is not as it was sealed.', 'No coincide con lo que se selló.'],
  removed: ['It has been removed.', 'Fue eliminado.'],
  body: [
    "Its event's data is no longer what was sent.",
    'Los datos de su evento ya no son los que se enviaron.',
  ],
};

/** Says what a set of receipts lacks, so that neither the file nor the report is taken for more than it is. */
export function Caveats({ unsealed, altered }: Pick<ReceiptPage, 'unsealed' | 'altered'>): ReactNode {
  return (
    <>
      {altered.length > 0 && (
        <Notice tone="bad">
          <strong>
            {say(
              "This document's history has been altered. Tell whoever runs this service.",
              'El historial de este documento fue alterado. Avisa a quien opera este servicio.',
            )}
          </strong>
          {altered.map((attempt) => (
            <p key={keyOf(attempt)}>
              {say(`Attempt ${attempt.number} of `, `Intento ${attempt.number} de `)}
              <code>{attempt.delivery_id}</code>. {say(...PROBLEMS[attempt.problem])}
            </p>
          ))}
        </Notice>
      )}
      {unsealed > 0 && (
        <Notice tone="warn">
          {say(
            `Attempts left out because they are not sealed yet: ${count(unsealed)}. Sealing normally takes less than a minute.`,
            `Intentos que faltan porque aún no están sellados: ${count(unsealed)}. El sellado suele tardar menos de un minuto.`,
          )}
        </Notice>
      )}
    </>
  );
}

export function NoReceipts(): ReactNode {
  return (
    <Notice tone="plain">
      {say(
        'This document has no receipts. Only an attempt that is sealed, and is still kept, has one.',
        'Este documento no tiene comprobantes. Solo los tienen los intentos sellados que aún se conservan.',
      )}
    </Notice>
  );
}
