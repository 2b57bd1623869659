import type { ReactNode } from 'react';
import type { Endpoint, Schemas } from '../api/client';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import { Facts } from '../parts/page';
import { Patterns } from '../parts/values';
import { optionFields } from './option-fields';

export type Change = Schemas['ChangeView'];

type Fact = [label: string, value: ReactNode];

/** What one change did, in the words of the endpoint's page. */
export function ChangeDetails({ change, endpoint }: { change: Change; endpoint: Endpoint }): ReactNode {
  const data: Record<string, unknown> = change.data;
  if (change.type === 'disabled') return <p>{whyDisabled(data.reason)}</p>;
  if (change.type === 'secret_rolled') return <p>{overlapOf(change, Number(data.overlap_seconds))}</p>;
  if (change.type === 'created') return <Facts facts={[factOf('url', data.url, endpoint)]} />;
  if (change.type !== 'edited') return null;
  const facts = Object.entries(data).flatMap(([name, value]) =>
    name === 'headers' && change.changed_headers
      ? headerFacts(change.changed_headers)
      : [factOf(name, value, endpoint)],
  );
  return <Facts facts={facts} />;
}

/** The name that the endpoint's page has for a field of the API. */
export function fieldLabel(name: string, endpoint: Endpoint): string {
  return factOf(name, Reflect.get(endpoint, name), endpoint)[0];
}

function factOf(name: string, value: unknown, endpoint: Endpoint): Fact {
  const none = say('None', 'Sin valor');
  if (name === 'url') return ['URL', <code>{String(value)}</code>];
  if (name === 'description') return [say('Description', 'Descripción'), (value as string | null) || none];
  if (name === 'events') return [say('Events', 'Eventos'), <Patterns patterns={value as string[]} />];
  if (name === 'profile') return [say('Format', 'Formato'), String(value)];

  const control = optionFields().find(([option]) => option === name)?.[1];
  // A later version of the API may have an option that this panel does not know.
  if (!control) return [name, <code>{JSON.stringify(value)}</code>];
  const [label, shown] = control.fact(value, endpoint);
  // The page describes the authorities that are trusted now, which may not be those of this change.
  if (name === 'trusted_ca' && value) return [label, say('New certificates', 'Certificados nuevos')];
  if (name === 'retry_schedule' && !value) return [label, say("The format's own", 'Los del formato')];
  if (name === 'ordered' && !value) return [label, say('Not kept', 'No se mantiene')];
  if (value === 'hmac' && name === 'signing') return [label, 'HMAC'];
  return [label, shown || none];
}

function headerFacts({ added, changed, removed }: NonNullable<Change['changed_headers']>): Fact[] {
  const names = (headers: string[]): ReactNode => headers.length > 0 && <Patterns patterns={headers} />;
  return [
    [say('Headers added', 'Cabeceras añadidas'), names(added)],
    [say('Headers with a new value', 'Cabeceras con otro valor'), names(changed)],
    [say('Headers removed', 'Cabeceras quitadas'), names(removed)],
  ];
}

function whyDisabled(reason: unknown): string {
  if (reason === 'gone') return say('Your server answered 410 Gone.', 'Tu servidor respondió 410 Gone.');
  if (reason === 'failing')
    return say('It had been failing for too long.', 'Llevaba demasiado tiempo fallando.');
  return say('On request.', 'A petición.');
}

function overlapOf({ occurred_at }: Change, seconds: number): string {
  if (!seconds)
    return say('The previous one stopped at once.', 'El valor anterior dejó de firmar de inmediato.');
  const end = dateTime(new Date(Date.parse(occurred_at) + seconds * 1000).toISOString());
  return say(
    `The previous one was set to sign until ${end}`,
    `Se indicó que el valor anterior firmara hasta el ${end}`,
  );
}
