import type { ReactNode } from 'react';
import { sayTaxpayer } from '../parts/taxpayer';
import { say } from '../language/language';
import { Brand } from '../parts/brand';
import { Facts } from '../parts/page';
import { useSession } from '../session/session';
import { Caveats, NoReceipts } from './caveats';
import { ReportedDelivery, ZonedTime } from './reported-delivery';
import type { SealedHistory } from './sealed-history';

interface ReportProps {
  readonly subject: string;
  readonly history: SealedHistory;
  readonly readAtMs: number;
}

/** It says only what the receipts say, so it reads the same once the endpoints are gone and the events are archived. */
export function Report({ subject, history, readAtMs }: ReportProps): ReactNode {
  const { realm, tenantName } = useSession();
  const { deliveries, checkpoint, unsealed, altered } = history;
  const taxpayers = new Set(deliveries.flatMap(({ origin_tenant_id }) => origin_tenant_id ?? []));
  return (
    <article className="report card stack">
      <Brand />
      <Facts
        facts={[
          [say('Document', 'Documento'), <strong>{subject}</strong>],
          [sayTaxpayer(), [...taxpayers].join(', ')],
          [say('Account', 'Cuenta'), tenantName ? `${tenantName} (${realm?.tenantId})` : realm?.tenantId],
          [
            say('Environment', 'Entorno'),
            realm?.environment === 'live' ? say('Live', 'Producción') : say('Test', 'Pruebas'),
          ],
          [say('Report made', 'Fecha del informe'), <ZonedTime time={readAtMs} />],
        ]}
      />
      <Caveats unsealed={unsealed} altered={altered} />
      {deliveries.map((delivery) => (
        <ReportedDelivery key={delivery.delivery_id} delivery={delivery} />
      ))}
      {checkpoint ? <Meaning checkpoint={checkpoint} /> : <NoReceipts />}
    </article>
  );
}

function Meaning({ checkpoint }: { checkpoint: string }): ReactNode {
  return (
    <>
      <section className="stack unbroken">
        <h2>{say('What a receipt proves', 'Qué prueba un comprobante')}</h2>
        <p>
          {say(
            "Each attempt above has a receipt. A receipt proves that this installation recorded the attempt and its answer, and has not changed that record since any checkpoint that covers it and that somebody else kept. Delivered means only that the receiving system took the notice. A receipt is not the receiver's signature, and its times are from the operator's clock. No legal standing is claimed for it.",
            'Cada intento de este informe tiene un comprobante de envío, que no es un comprobante fiscal. Prueba que esta instalación registró el intento y su respuesta, y que el asiento no ha cambiado desde cualquier punto de control que lo cubra y que haya guardado otra persona. Entregada significa solo que el sistema de destino recibió la notificación. El comprobante no es la firma del receptor, y sus horas son las del reloj del operador. No se le atribuye ningún valor legal.',
          )}
        </p>
        <p>
          {say(
            'An event that was never sent has no attempt, and is not listed. Nor are attempts that are no longer kept.',
            'Un evento que nunca se envió no tiene intentos, y no aparece aquí. Tampoco aparecen los intentos que ya no se conservan.',
          )}
        </p>
      </section>
      <section className="stack unbroken">
        <h2>{say('How to check it', 'Cómo verificarlo')}</h2>
        <p>
          {say(
            "This report is a summary, and a printout can be edited. The proof is the evidence file on the document's page. Check that with the operator's public key:",
            'Este informe es un resumen, y un impreso se puede alterar. La prueba es el archivo de evidencia de la página del documento. Se verifica con la clave pública del operador:',
          )}
        </p>
        <pre>
          {say(
            'aviso evidence verify FILE --public-key KEY',
            'aviso evidence verify ARCHIVO --public-key CLAVE --language es',
          )}
        </pre>
        <p>
          {say(
            'This signed checkpoint covers every entry above. Whoever keeps it can later check that the log has only grown since.',
            'Este punto de control firmado abarca todos los asientos del informe. Quien lo guarde podrá verificar más adelante que el registro solo ha crecido desde entonces.',
          )}
        </p>
        <pre>{checkpoint}</pre>
      </section>
    </>
  );
}
