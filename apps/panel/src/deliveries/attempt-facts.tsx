import type { ReactNode } from 'react';
import type { Attempt } from '../api/client';
import { say } from '../language/language';
import { Facts } from '../parts/page';
import { Code } from '../parts/values';

/** A redirect's target is the receiver's own text, so it is never a link. */
export function Redirect({ attempt: { status_code, response_headers } }: { attempt: Attempt }): ReactNode {
  const location = String(status_code).startsWith('3') && response_headers?.location;
  return (
    <FactsIfAny
      facts={[[say('Redirects to (without any query)', 'Redirige a (sin parámetros)'), location || null]]}
    />
  );
}

/** Where an attempt went, which may not be where its endpoint points now. An earlier release recorded none of this. */
export function Whereabouts({ attempt: { url, remote_address } }: { attempt: Attempt }): ReactNode {
  return (
    <FactsIfAny
      facts={[
        ['URL', url],
        [say('IP address', 'Dirección IP'), remote_address],
      ]}
    />
  );
}

export function ResponseHeaders({ attempt }: { attempt: Attempt }): ReactNode {
  const lines = headerLines(attempt.response_headers ?? {});
  if (!lines) return null;
  return (
    <details>
      <summary>{say("The response's headers", 'Cabeceras de la respuesta')}</summary>
      <Code label={say('Those that are kept', 'Las que se guardan')}>{lines}</Code>
    </details>
  );
}

export function headerLines(headers: Record<string, string>): string {
  return Object.entries(headers)
    .map((header) => header.join(': '))
    .join('\n');
}

function FactsIfAny({ facts }: { facts: [label: string, text: string | null][] }): ReactNode {
  if (facts.every(([, text]) => !text)) return null;
  return <Facts facts={facts.map(([label, text]) => [label, text && <code>{text}</code>])} />;
}
