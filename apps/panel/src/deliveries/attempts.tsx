import type { ReactNode } from 'react';
import type { Attempt } from '../api/client';
import { duration } from '../language/format';
import { say } from '../language/language';
import { Badge, Code, When } from '../parts/values';
import { Redirect, ResponseHeaders, Whereabouts } from './attempt-facts';
import { explainAttempt } from './explanations';
import type { DeliveryDetail } from './use-delivery';

export function AttemptSummary({ attempt }: { attempt: Attempt }): ReactNode {
  const { succeeded, status_code, duration_ms, error, response_excerpt } = attempt;
  const outcome = succeeded ? say('Confirmed', 'Confirmado') : say('Failed', 'Fallido');
  return (
    <>
      <div className="row">
        <Badge tone={succeeded ? 'good' : 'bad'}>
          {status_code === null ? outcome : `HTTP ${status_code}`}
        </Badge>
        <span className="muted">{duration(duration_ms)}</span>
      </div>
      <p>{explainAttempt(attempt)}</p>
      {error && (
        <p className="muted" lang="en">
          {error}
        </p>
      )}
      <Redirect attempt={attempt} />
      {response_excerpt && <Code label={say('Response', 'Respuesta')}>{response_excerpt}</Code>}
    </>
  );
}

/** Shows what happens next to a delivery, and below that its attempts, the newest first. */
export function AttemptTimeline({
  delivery: { status, next_attempt_at, attempts },
}: {
  delivery: DeliveryDetail;
}): ReactNode {
  if (status !== 'pending' && attempts.length === 0)
    return <p className="muted">{say('It was never sent.', 'Nunca se envió.')}</p>;
  return (
    <ol className="timeline">
      {status === 'pending' && (
        <li>
          <h3>{say('Next attempt', 'Próximo intento')}</h3>
          {next_attempt_at ? (
            <p>
              <When time={next_attempt_at} /> · <When time={next_attempt_at} exact />
            </p>
          ) : (
            <p>
              {say(
                'Being sent now, or waiting for an earlier event of its document.',
                'Se está enviando, o espera a un evento anterior de su documento.',
              )}
            </p>
          )}
        </li>
      )}
      {attempts.toReversed().map((attempt) => (
        <li key={attempt.number} className={attempt.succeeded ? 'good' : 'bad'}>
          <div className="row spread">
            <h3>
              {say('Attempt', 'Intento')} {attempt.number}
            </h3>
            <When time={attempt.started_at} exact />
          </div>
          <Whereabouts attempt={attempt} />
          <AttemptSummary attempt={attempt} />
          <ResponseHeaders attempt={attempt} />
        </li>
      ))}
    </ol>
  );
}
