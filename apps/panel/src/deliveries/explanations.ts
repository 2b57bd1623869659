import type { Attempt, Delivery } from '../api/client';
import { say } from '../language/language';
import type { Cause } from './causes/cause';
import { CONNECTION_CAUSES } from './causes/connections';
import { CLIENT_CERTIFICATE_CAUSES, TOKEN_CAUSES } from './causes/identity';
import { QUEUE_CAUSES } from './causes/queues';
import { STATUS_CAUSES } from './causes/statuses';

type Words = [en: string, es: string];

/** The first that matches explains the error, so the more particular ones come first. */
const ERROR_CAUSES = [...TOKEN_CAUSES, ...CLIENT_CERTIFICATE_CAUSES, ...QUEUE_CAUSES, ...CONNECTION_CAUSES];

const REASONS: Record<NonNullable<Delivery['reason']>, Words> = {
  exhausted: ['Every retry failed.', 'Fallaron todos los reintentos.'],
  gone: [
    'Your server answered 410, which also disables the endpoint.',
    'Tu servidor respondió 410, lo que además desactiva el endpoint.',
  ],
  endpoint_disabled: [
    'The endpoint was disabled while this was waiting.',
    'El endpoint se desactivó mientras esta entrega esperaba.',
  ],
  endpoint_deleted: [
    'The endpoint was deleted while this was waiting.',
    'El endpoint se eliminó mientras esta entrega esperaba.',
  ],
  unreachable: [
    'It waited for days at an endpoint that only failed.',
    'Esperó durante días en un endpoint que solo fallaba.',
  ],
};

/** What happened, and what the endpoint's owner can do about it. */
export function explainAttempt({
  succeeded,
  status_code,
  error,
}: Pick<Attempt, 'succeeded' | 'status_code' | 'error'>): string {
  if (succeeded) return explainSuccess(status_code);
  const [causes, text] =
    status_code === null ? [ERROR_CAUSES, error || '?'] : [STATUS_CAUSES, String(status_code)];
  const [, en, es] = causes.find(([pattern]) => pattern.test(text)) as Cause;
  return say(en, es);
}

function explainSuccess(status: number | null): string {
  if (status === null) return say('Your queue confirmed it.', 'Tu cola la confirmó.');
  if (status < 300) return say('Your server accepted it.', 'Tu servidor la aceptó.');
  return say(
    `Your server answered ${status}, which this endpoint counts as delivered.`,
    `Tu servidor respondió ${status}, que en este endpoint cuenta como entregada.`,
  );
}

export function explainReason(reason: NonNullable<Delivery['reason']>): string {
  return say(...REASONS[reason]);
}
