import type { ReactNode } from 'react';
import { sayTaxpayer } from '../parts/taxpayer';
import { duration } from '../language/format';
import { locale, say } from '../language/language';
import { Facts } from '../parts/page';
import type { SealedAttempt, SealedDelivery } from './sealed-history';

/** An error page of 4 kB would fill a sheet. The evidence file has the rest. */
const MOST_ANSWER_CHARACTERS = 240;

/**
 * It never says "accepted", which a reader would take for the buyer's acceptance of the invoice. It names the document
 * again, so that a loose sheet still says what it is about.
 */
export function ReportedDelivery({ delivery }: { delivery: SealedDelivery }): ReactNode {
  const { delivery_id, event_id, endpoint_id, type, subject, origin_tenant_id, attempts } = delivery;
  const delivered = attempts.find(({ succeeded }) => succeeded);
  return (
    <section className="stack">
      <header className="stack unbroken">
        <h2>{type}</h2>
        <p className={`verdict ${delivered ? 'good' : 'bad'}`}>
          {delivered ? (
            <>
              {say('Notice delivered: ', 'Notificación entregada: ')}
              <ZonedTime time={delivered.started_at} />
            </>
          ) : (
            say(
              'None of these attempts delivered the notice.',
              'Ninguno de estos intentos entregó la notificación.',
            )
          )}
        </p>
        <Facts
          facts={[
            [say('Document', 'Documento'), subject],
            [sayTaxpayer(), origin_tenant_id],
            [say('Event', 'Evento'), <code>{event_id}</code>],
            [say('Delivery', 'Entrega'), <code>{delivery_id}</code>],
            ['Endpoint', <code>{endpoint_id}</code>],
          ]}
        />
      </header>
      {attempts.map((attempt) => (
        <ReportedAttempt key={attempt.number} attempt={attempt} />
      ))}
    </section>
  );
}

function ReportedAttempt({ attempt }: { attempt: SealedAttempt }): ReactNode {
  const { number, started_at, url, remote_address, body_sha256, error, response_excerpt, index } = attempt;
  const unrecorded = say('Not recorded at the time', 'No se registraba entonces');
  const location = attempt.response_headers?.location;
  return (
    <div className={`attempt unbroken ${attempt.succeeded ? 'good' : 'bad'}`}>
      <h3>
        {say('Attempt', 'Intento')} {number}: {outcomeOf(attempt)}
      </h3>
      <Facts
        facts={[
          [
            say('Started', 'Inicio'),
            <>
              <ZonedTime time={started_at} /> <code className="utc muted">({started_at})</code>
            </>,
          ],
          [say('Took', 'Duración'), duration(attempt.duration_ms)],
          ['URL', url ? <code>{url}</code> : unrecorded],
          [say('IP address', 'Dirección IP'), remote_address && <code>{remote_address}</code>],
          [
            say('SHA-256 of the body', 'SHA-256 del cuerpo'),
            body_sha256 ? <code>{body_sha256}</code> : unrecorded,
          ],
          ['Error', error && <span lang="en">{error}</span>],
          ['Location', location && <code>{location}</code>],
          [say('Answer', 'Respuesta'), response_excerpt && <code>{shortened(response_excerpt)}</code>],
          [say('Entry in the log', 'Asiento del registro'), String(index)],
        ]}
      />
    </div>
  );
}

/** Paper is read in other places, so the time names its zone. */
export function ZonedTime({ time }: { time: string | number }): ReactNode {
  const date = new Date(time);
  const day = date.toLocaleDateString(locale(), { dateStyle: 'long' });
  const hour = date.toLocaleTimeString(locale(), { timeZoneName: 'shortOffset' });
  return <time dateTime={date.toISOString()}>{`${day}, ${hour}`}</time>;
}

function outcomeOf({ succeeded, status_code }: SealedAttempt): string {
  const outcome = succeeded ? say('delivered', 'entregado') : say('failed', 'fallido');
  return status_code === null ? outcome : `${outcome} (HTTP ${status_code})`;
}

function shortened(text: string): string {
  const characters = [...text];
  return characters.length > MOST_ANSWER_CHARACTERS
    ? `${characters.slice(0, MOST_ANSWER_CHARACTERS).join('')} […]`
    : text;
}
