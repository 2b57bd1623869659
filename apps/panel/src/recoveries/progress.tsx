import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { path, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { count, dateTime } from '../language/format';
import { say } from '../language/language';
import { hasMissedNothing, useMissed, useRecount } from '../missed/use-missed';
import { describeMissed } from '../missed/wording';
import { CloseButton } from '../parts/dialog';
import { Loaded, Notice, type Tone, Unknown } from '../parts/states';
import { isInProgress, type Recovery, type Verdict, verdictOf } from './verdict';

const VERDICTS: Record<Verdict, [tone: Tone, en: string, es: string]> = {
  running: ['plain', 'It is going through the events.', 'Está revisando los eventos.'],
  stopped: [
    'bad',
    'It stopped: the endpoint was disabled or deleted.',
    'Se detuvo: el endpoint fue desactivado o eliminado.',
  ],
  failed: [
    'bad',
    'Some deliveries failed. Fix the endpoint, and recover again.',
    'Algunas entregas fallaron. Corrige el endpoint y vuelve a recuperar.',
  ],
  waiting: [
    'warn',
    'Some events have not arrived yet, and are still being tried.',
    'Algunos eventos aún no llegan y se siguen intentando.',
  ],
  empty: [
    'plain',
    'It found nothing to send. Deliveries that were already on their way are not counted here.',
    'No encontró nada que enviar. Aquí no se cuentan las entregas que ya estaban en camino.',
  ],
  untracked: [
    'warn',
    'What became of some of its deliveries is unknown.',
    'No se sabe qué pasó con algunas de sus entregas.',
  ],
  arrived: [
    'good',
    'Everything that this recovery sent has arrived.',
    'Llegó todo lo que envió esta recuperación.',
  ],
};

export function describeOutcomes({ delivered, pending, failed }: Recovery): string {
  return say(
    `Delivered: ${count(delivered)}. Pending: ${count(pending)}. Failed: ${count(failed)}.`,
    `Entregados: ${count(delivered)}. Pendientes: ${count(pending)}. Fallidos: ${count(failed)}.`,
  );
}

/** The content of a dialog that follows one recovery. */
export function Progress({ id, name }: { id: string; name: string }): ReactNode {
  const query = useRead<Recovery>(path`/v1/recoveries/${id}`, (recovery) =>
    isInProgress(recovery) ? 1_000 : 10_000,
  );
  return (
    <>
      <p>
        Endpoint: <strong>{name}</strong>
      </p>
      <Loaded query={query}>{(recovery) => <Figures recovery={recovery} />}</Loaded>
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </>
  );
}

function Figures({ recovery }: { recovery: Recovery }): ReactNode {
  const { endpoint_id, since, scanned, total, queued, delivered } = recovery;
  const verdict = verdictOf(recovery);
  const [tone, en, es] = VERDICTS[verdict];
  const { query, of } = useMissed(endpoint_id);
  const missed = of(endpoint_id);
  useRecount(verdict);

  return (
    <>
      {queued > 0 && (
        <progress
          aria-label={say('Delivered', 'Entregados')}
          max={1}
          value={(scanned / total) * (delivered / queued)}
        />
      )}
      <p>
        <strong>{describeOutcomes(recovery)}</strong>
      </p>
      <p className="muted">
        {say(
          `Events checked since ${dateTime(since)}: ${count(scanned)} of ${count(total)}. Queued to send: ${count(queued)}.`,
          `Eventos revisados desde el ${dateTime(since)}: ${count(scanned)} de ${count(total)}. Puestos en cola: ${count(queued)}.`,
        )}
      </p>
      {/* A recovery that started too late can deliver all that it queued, and still leave the endpoint lacking. */}
      <Notice tone={tone === 'good' && !hasMissedNothing(missed) ? 'warn' : tone}>
        <strong>{say(en, es)}</strong>
        {isInProgress(recovery) && (
          <p>{say('It goes on if you close this.', 'Continúa aunque cierres esta ventana.')}</p>
        )}
        {!isInProgress(recovery) && !hasMissedNothing(missed) && (
          <p>
            {say('At this endpoint: ', 'En este endpoint: ')}
            {missed ? describeMissed(missed) : <Unknown query={query} />}
          </p>
        )}
        {(verdict === 'failed' || verdict === 'waiting') && (
          <Link
            to={withParams('/deliveries', {
              endpoint_id,
              status: verdict === 'failed' ? 'failed' : 'pending',
            })}
            onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}
          >
            {say('See the deliveries', 'Ver las entregas')}
          </Link>
        )}
      </Notice>
    </>
  );
}
