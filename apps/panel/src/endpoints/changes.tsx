import type { ReactNode } from 'react';
import { type Endpoint, path } from '../api/client';
import { useList } from '../api/queries';
import { say } from '../language/language';
import { Section } from '../parts/page';
import { Loaded } from '../parts/states';
import { More } from '../parts/table';
import { When } from '../parts/values';
import { type Change, ChangeDetails } from './change-details';

const DEEDS: Record<Change['type'], [en: string, es: string]> = {
  created: ['Created', 'Creado'],
  edited: ['Edited', 'Editado'],
  disabled: ['Disabled', 'Desactivado'],
  enabled: ['Enabled', 'Activado'],
  secret_rolled: ['Secret or key replaced', 'Secreto o clave reemplazados'],
  secret_revealed: ['Secret or public key revealed', 'Secreto o clave pública mostrados'],
  deleted: ['Deleted', 'Eliminado'],
};

export function doerOf({ actor }: Change): string {
  if (actor === 'system') return say('Automatically', 'Automáticamente');
  const name = actor
    .replace(/^panel:/, '')
    .replace(/^admin$/, say('the administrator', 'la administración'))
    .replace(/^oauth:/, '')
    .replace(/^key_\w+(\w{6})$/, `${say('the key', 'la clave')} …$1`);
  if (actor.startsWith('panel:'))
    return say(`In the panel, by a link from ${name}`, `En el panel, con un enlace de ${name}`);
  return say(`By ${name}`, `Por ${name}`);
}

export function Changes({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const list = useList<Change>(path`/v1/endpoints/${endpoint.id}/changes`, { order: 'newest', limit: 10 });
  return (
    <Section title={say('Change history', 'Historial de cambios')}>
      <Loaded query={list}>{(changes) => <ChangeList changes={changes} endpoint={endpoint} />}</Loaded>
      <More list={list} />
    </Section>
  );
}

export function ChangeList({
  changes,
  endpoint,
}: {
  changes: readonly Change[];
  endpoint: Endpoint;
}): ReactNode {
  return (
    <ol className="timeline">
      {changes.map((change) => (
        <li key={change.version}>
          <div className="row spread">
            <h3>{say(...DEEDS[change.type])}</h3>
            <When time={change.occurred_at} exact />
          </div>
          <p className="muted">{doerOf(change)}</p>
          <ChangeDetails change={change} endpoint={endpoint} />
        </li>
      ))}
    </ol>
  );
}
