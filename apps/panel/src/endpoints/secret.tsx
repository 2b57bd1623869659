import { type ReactNode, useState } from 'react';
import { call, type Endpoint, path, type Profile, type Schemas } from '../api/client';
import { useWrite } from '../api/writes';
import { say } from '../language/language';
import { Dialog } from '../parts/dialog';
import { Section } from '../parts/page';
import { Failure, Notice } from '../parts/states';
import { Code, When } from '../parts/values';
import { useSession } from '../session/session';
import { PublicKey } from './new-secret';
import type { Signing } from './options/signing';
import { Roll } from './roll';

type Secret = Schemas['SecretView'];

interface Props {
  readonly endpoint: Endpoint;
  readonly profile: Profile;
}

/** Whoever may read an endpoint sees its public key. A secret is only for those who may write. */
export function SecretSection({ endpoint, profile }: Props): ReactNode {
  const mayWrite = useSession().may('webhooks:write');
  // The dialog keeps the kind of signature that it opened with, although a roll may change the endpoint's.
  const [rolledFrom, setRolledFrom] = useState<Signing>();
  // A reveal is recorded as a change, so it is never repeated unasked. Its secret is shown only until the version moves.
  const reveal = useWrite<Secret, number>(() => call('GET', path`/v1/endpoints/${endpoint.id}/secret`));
  const revealed = reveal.variables === endpoint.version ? reveal.data?.secret : undefined;
  const { public_key } = endpoint;
  if (!mayWrite && !public_key) return null;

  function startRolling(): void {
    reveal.reset();
    setRolledFrom(endpoint.signing);
  }

  return (
    <Section
      title={public_key ? say('Signing key', 'Clave de firma') : say('Signing secret', 'Secreto de firma')}
    >
      {public_key ? (
        <PublicKey text={public_key} />
      ) : (
        <>
          <p className="muted">
            {say('Your server checks each request with it.', 'Tu servidor verifica cada solicitud con él.')}{' '}
            {!profile.reveals_secret &&
              say(
                'It was shown only once. If it is lost, replace it.',
                'Solo se mostró una vez. Si se perdió, reemplázalo.',
              )}
          </p>
          <Failure error={reveal.error} />
          {revealed && <Code label={say('Current secret', 'Secreto actual')}>{revealed}</Code>}
          {reveal.data && !revealed && (
            <p role="status">
              {say(
                'The endpoint has changed, and its secret may have too. Reveal it again.',
                'El endpoint cambió, y puede que su secreto también. Muéstralo de nuevo.',
              )}
            </p>
          )}
        </>
      )}
      {endpoint.overlap_ends_at && (
        <Notice tone="plain">
          {say(
            'The previous secret or key also signs, until',
            'El secreto o la clave anterior también firma, hasta el',
          )}{' '}
          <When time={endpoint.overlap_ends_at} exact />
        </Notice>
      )}
      {mayWrite && (
        <div className="row">
          {profile.reveals_secret && !public_key && (
            <button onClick={() => (revealed ? reveal.reset() : reveal.mutate(endpoint.version))}>
              {revealed ? say('Hide', 'Ocultar') : say('Reveal', 'Mostrar')}
            </button>
          )}
          <button onClick={startRolling}>{say('Replace', 'Reemplazar')}</button>
        </div>
      )}
      {rolledFrom && (
        <Dialog
          title={
            rolledFrom === 'ed25519'
              ? say('Replace the key', 'Reemplazar la clave')
              : say('Replace the secret', 'Reemplazar el secreto')
          }
          onClose={() => setRolledFrom(undefined)}
        >
          <Roll endpoint={endpoint} profile={profile} from={rolledFrom} />
        </Dialog>
      )}
    </Section>
  );
}
