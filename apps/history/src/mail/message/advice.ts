import type { DigestEntry } from '@aviso/ledger-history';
import type { Voice } from './voice';

/** What the reader should do about an endpoint, in order. */
export function adviceFor(voice: Voice, entry: DigestEntry): string[] {
  const { condition, expiring, missed, pending } = entry;
  const mayHaveMissed = missed.count > 0 || !missed.complete;
  const steps = [
    expiring.length > 0 &&
      voice.say(
        "Put a new certificate in the endpoint's settings.",
        'Pon un certificado nuevo en la configuración del endpoint.',
      ),
    mending(voice, entry),
    (mayHaveMissed || condition === 'disabled') &&
      voice.say(
        'Recover the missed events from its page in the panel: they are not sent again by themselves.',
        'Recupera los eventos perdidos desde su página del panel: no se reenvían solos.',
      ),
  ].filter((step) => typeof step === 'string');
  if (steps.length > 0) return steps;
  return [
    pending > 0
      ? voice.say('Nothing. What is waiting is sent by itself.', 'Nada. Lo que está en espera se envía solo.')
      : voice.say('Nothing.', 'Nada.'),
  ];
}

function mending(voice: Voice, { condition, disabledReason }: DigestEntry): string | undefined {
  switch (condition) {
    case 'disabled':
      return disabledReason === 'manual'
        ? voice.say(
            'If that was intended, nothing. If not, enable it in the panel.',
            'Si fue a propósito, nada. Si no, actívalo en el panel.',
          )
        : voice.say(
            'Repair your server or correct the address, and enable the endpoint in the panel.',
            'Repara tu servidor o corrige la dirección, y activa el endpoint en el panel.',
          );
    case 'failing':
    case 'unsteady':
      return voice.say(
        'Check that your server is running and can be reached. The panel shows why each attempt failed.',
        'Comprueba que tu servidor esté en marcha y sea accesible. El panel muestra por qué falló cada intento.',
      );
    case 'untried':
      return voice.say('Send it a test event from the panel.', 'Envíale un evento de prueba desde el panel.');
    case 'working':
      return undefined;
  }
}
