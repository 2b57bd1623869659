import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { EventType } from '../api/client';
import { useEventTypes } from '../api/queries';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page, Section } from '../parts/page';
import { Empty, Loaded } from '../parts/states';
import { useSession } from '../session/session';
import { describe, groupsOf, searchTypes } from './families';
import { WrittenType } from './written-type';

export function CataloguePage(): ReactNode {
  const query = useEventTypes(useSession().realm?.tenantId);
  return (
    <Page
      title={say('Event types', 'Tipos de evento')}
      lead={say(
        'What you can subscribe to, with a sample of each.',
        'A qué puedes suscribirte, con un ejemplo de cada evento.',
      )}
    >
      <Loaded query={query}>
        {(types) =>
          types.length === 0 ? (
            <Empty>
              <p>{say('The catalogue is empty.', 'El catálogo está vacío.')}</p>
            </Empty>
          ) : (
            <Catalogue types={types} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Catalogue({ types }: { types: readonly EventType[] }): ReactNode {
  const [params, setParams] = useSearchParams();
  const search = params.get('search') ?? '';
  const groups = groupsOf(searchTypes(types, search));
  return (
    <>
      <SearchForm
        label={say('Name or description', 'Nombre o descripción')}
        value={search}
        onSearch={(text) => setParams(text ? { search: text } : {})}
      />
      {groups.length === 0 && (
        <Empty>
          <p>{say('No event type matches.', 'Ningún tipo de evento coincide.')}</p>
        </Empty>
      )}
      {groups.map(({ wildcard, members }) => (
        <Section key={wildcard} title={wildcard ?? say('With no prefix', 'Sin prefijo')}>
          <div className="entries">
            {members.map((entry) => (
              <Entry key={entry.type} entry={entry} />
            ))}
          </div>
        </Section>
      ))}
    </>
  );
}

function Entry({ entry }: { entry: EventType }): ReactNode {
  const { type, sample, schema, schema_omitted } = entry;
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span className="type">{type}</span>
        <span className="muted">{describe(entry)}</span>
      </summary>
      <div className="columns">
        {sample || schema || schema_omitted ? (
          isOpen && <WrittenType type={type} withSchema />
        ) : (
          <p className="muted">{say('It has no sample.', 'No tiene ejemplo.')}</p>
        )}
      </div>
    </details>
  );
}
