import { type ReactNode, useState } from 'react';
import { path, type Schemas } from '../api/client';
import { useEndpoints, useRead } from '../api/queries';
import { say } from '../language/language';
import { Facts, Section } from '../parts/page';
import { Loaded, Notice } from '../parts/states';
import { Code } from '../parts/values';
import { useSession } from '../session/session';
import { headerLines } from './attempt-facts';
import type { DeliveryDetail } from './use-delivery';

/** The request of one of a delivery's attempts, which is the latest unless another is chosen. */
export function SentRequest({
  delivery: { id, endpoint_id, attempts },
}: {
  delivery: DeliveryDetail;
}): ReactNode {
  const { may, role } = useSession();
  const mayRead = may('events:read');
  const [chosen, choose] = useState<number>();
  const number = chosen ?? attempts.at(-1)?.number ?? 1;
  const hash = attempts.find((attempt) => attempt.number === number)?.body_sha256;
  const request = useRead<Schemas['SentRequest']>(
    mayRead && path`/v1/deliveries/${id}/attempts/${number}/request`,
    () => false,
  );

  const chooser = attempts.length > 1 && (
    <select
      aria-label={say('Attempt', 'Intento')}
      value={number}
      onChange={({ target }) => choose(Number(target.value))}
    >
      {attempts.map((attempt) => (
        <option key={attempt.number} value={attempt.number}>
          {say('Attempt', 'Intento')} {attempt.number}
        </option>
      ))}
    </select>
  );
  return (
    <Section title={say('Request sent', 'Solicitud enviada')} actions={chooser}>
      {hash && <Facts facts={[[say("The body's SHA-256", 'SHA-256 del cuerpo'), <code>{hash}</code>]]} />}
      {mayRead ? (
        <Loaded query={request}>
          {({ headers, body, exact }) => (
            <>
              <Exactness exact={exact} />
              <Code label={say('Headers', 'Cabeceras')}>{headerLines(headers)}</Code>
              <OwnHeaders endpointId={endpoint_id} />
              <Code label={say('Body', 'Cuerpo')}>{body}</Code>
            </>
          )}
        </Loaded>
      ) : (
        <p className="muted">
          {role
            ? say(
                "Your role does not see the request, or the body of the receiver's answer.",
                'Tu rol no ve la solicitud ni el cuerpo de la respuesta del receptor.',
              )
            : say('Seeing it needs the scope events:read.', 'Para verla hace falta el permiso events:read.')}
        </p>
      )}
    </Section>
  );
}

function Exactness({ exact }: { exact: boolean }): ReactNode {
  return exact ? (
    <p className="muted">
      {say(
        'The body below has that hash, so it is byte for byte the one of this attempt.',
        'El cuerpo de abajo tiene ese hash, así que es byte por byte el de este intento.',
      )}
    </p>
  ) : (
    <Notice tone="warn">
      {say(
        'This attempt is from before hashes were recorded. Its request is rebuilt with the profile as it is today, and may differ from the one sent.',
        'Este intento es de antes de que se registraran los hashes. Su solicitud se reconstruye con el perfil de hoy, y puede diferir de la enviada.',
      )}
    </Notice>
  );
}

function OwnHeaders({ endpointId }: { endpointId: string }): ReactNode {
  const names = Object.keys(useEndpoints().data?.find(({ id }) => id === endpointId)?.headers ?? {});
  if (names.length === 0) return null;
  return (
    <p className="muted">
      {say("The endpoint's own headers are not shown:", 'No se muestran las cabeceras propias del endpoint:')}{' '}
      {names.join(', ')}
    </p>
  );
}
