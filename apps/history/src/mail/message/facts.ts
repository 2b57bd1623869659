import { type DigestEntry, MOST_PENDING_COUNTED } from '@aviso/ledger-history';
import type { Voice } from './voice';

/** What has happened to an endpoint and what it has missed, as sentences. */
export function factsOf(voice: Voice, entry: DigestEntry): string[] {
  return [condition, lastAnswer, outages, certificates, givenUp, missed, pending].flatMap(
    (tell) => tell(voice, entry) ?? [],
  );
}

type Teller = (voice: Voice, entry: DigestEntry) => string | string[] | undefined;

const condition: Teller = (voice, { condition, disabledReason, failingSince, news }) => {
  switch (condition) {
    case 'disabled':
      return [
        whyDisabled(voice, disabledReason),
        voice.say('No events are sent to it.', 'No se le envía ningún evento.'),
      ];
    case 'failing': {
      const since = voice.time(failingSince as Date);
      return voice.say(
        `Every attempt has failed (since ${since}).`,
        `Todos los intentos han fallado (desde el ${since}).`,
      );
    }
    case 'unsteady':
      return voice.say('The latest attempt failed.', 'El último intento falló.');
    case 'untried':
      return voice.say(
        'It has been enabled again or given a new address, and nothing has been sent to it since.',
        'Se reactivó o se le dio otra dirección, y desde entonces no se le ha enviado nada.',
      );
    case 'working':
      if (news.failing || news.recovered)
        return voice.say('It accepts deliveries again.', 'Vuelve a aceptar entregas.');
      return news.disabled
        ? voice.say('It was disabled for a time.', 'Estuvo desactivado durante un tiempo.')
        : undefined;
  }
};

function whyDisabled(voice: Voice, reason: string | null): string {
  if (reason === 'gone') {
    return voice.say(
      'We disabled it because it answered that it is gone (HTTP 410).',
      'Lo desactivamos porque respondió que ya no existe (HTTP 410).',
    );
  }
  if (reason === 'failing') {
    return voice.say(
      'We disabled it because it failed for too long.',
      'Lo desactivamos porque falló durante demasiado tiempo.',
    );
  }
  return voice.say(
    'Somebody with access to your account disabled it.',
    'Lo desactivó alguien con acceso a tu cuenta.',
  );
}

/** Only the status is given. An answer's body, or the text of an error, could quote a payload or a credential. */
const lastAnswer: Teller = (voice, { condition, statusCode }) =>
  statusCode !== null && (condition === 'failing' || condition === 'unsteady')
    ? voice.say(`The last answer was HTTP ${statusCode}.`, `La última respuesta fue HTTP ${statusCode}.`)
    : undefined;

const outages: Teller = (voice, { news: { failing = 0 } }) =>
  failing > 1
    ? voice.say(
        `It has had ${voice.number(failing)} separate outages lately.`,
        `Últimamente ha tenido ${voice.number(failing)} caídas distintas.`,
      )
    : undefined;

const certificates: Teller = (voice, { expiring }) =>
  expiring.map(({ option, at, isOver }) => {
    const what =
      option === 'client_certificate'
        ? voice.say('Its client certificate', 'Su certificado de cliente')
        : voice.say(
            'The certificate of its trusted authority',
            'El certificado de su autoridad de confianza',
          );
    const verb = isOver ? voice.say('expired on', 'venció el') : voice.say('expires on', 'vence el');
    // Some regions end a time with "p. m.", whose stop also ends the sentence.
    return `${what} ${verb} ${voice.time(at).replace(/\.$/, '')}.`;
  });

const givenUp: Teller = (voice, { news: { given_up: count } }) =>
  count
    ? voice.say(
        `Deliveries given up, which are not retried any more: ${voice.number(count)}.`,
        `Entregas abandonadas, que ya no se reintentan: ${voice.number(count)}.`,
      )
    : undefined;

const missed: Teller = (voice, { missed: { count, since, complete } }) => {
  const label = voice.say('Missed events in all', 'Eventos perdidos en total');
  if (!complete) {
    return count > 0
      ? `${label}: ${atLeast(voice, count)}.`
      : voice.say(
          'Its missed events are still being counted.',
          'Aún se están contando sus eventos perdidos.',
        );
  }
  if (count === 0)
    return voice.say('It has no missed events so far.', 'Por ahora no tiene eventos perdidos.');
  const start = since ? ` (${voice.say('since', 'desde el')} ${voice.time(since)})` : '';
  return `${label}: ${voice.number(count)}${start}.`;
};

const pending: Teller = (voice, { pending, condition }) => {
  if (pending === 0) return undefined;
  const count = pending < MOST_PENDING_COUNTED ? voice.number(pending) : atLeast(voice, pending);
  return condition === 'disabled'
    ? voice.say(
        `Deliveries that were waiting, and will be missed too: ${count}.`,
        `Entregas que estaban en espera y también se perderán: ${count}.`,
      )
    : voice.say(
        `Deliveries that have not arrived yet, and that we will keep trying: ${count}.`,
        `Entregas que aún no han llegado y que seguiremos intentando: ${count}.`,
      );
};

function atLeast(voice: Voice, count: number): string {
  return `${voice.say('at least', 'al menos')} ${voice.number(count)}`;
}
