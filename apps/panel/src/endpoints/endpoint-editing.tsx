import { type ReactNode, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { type Endpoint, path, type Schemas } from '../api/client';
import { useEventTypes, useProfiles, useRead } from '../api/queries';
import { say } from '../language/language';
import { ApiText } from '../parts/api-text';
import { Dialog } from '../parts/dialog';
import { Page } from '../parts/page';
import { Loaded, Loading, Notice } from '../parts/states';
import { useSession } from '../session/session';
import { EndpointForm } from './endpoint-form';
import { Handover } from './new-secret';
import type { Saved } from './saving';

export function NewEndpointPage(): ReactNode {
  return (
    <Page title={say('Add an endpoint', 'Añadir un endpoint')} back={['/endpoints', 'Endpoints']}>
      <ForWriters>
        <Editor />
      </ForWriters>
    </Page>
  );
}

export function EditEndpointPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useRead<Endpoint>(path`/v1/endpoints/${id}`, () => false);
  return (
    <Page title={say('Edit the endpoint', 'Editar el endpoint')} back={[`/endpoints/${id}`, 'Endpoint']}>
      <ForWriters>
        {/* A form filled from the cache would not show what has been changed since. */}
        {query.isFetchedAfterMount ? (
          <Loaded query={query}>{(endpoint) => <Editor key={id} endpoint={endpoint} />}</Loaded>
        ) : (
          <Loading />
        )}
      </ForWriters>
    </Page>
  );
}

function ForWriters({ children }: { children: ReactNode }): ReactNode {
  if (useSession().may('webhooks:write')) return children;
  return (
    <Notice tone="plain">
      {say(
        'This key or link may not add or change endpoints.',
        'Esta clave o este enlace no permite añadir ni cambiar endpoints.',
      )}
    </Notice>
  );
}

/** After saving, it stops to show a new secret or any warning, and then goes to the endpoint. */
function Editor({ endpoint }: { endpoint?: Endpoint }): ReactNode {
  const navigate = useNavigate();
  const profiles = useProfiles();
  const types = useEventTypes(useSession().realm?.tenantId);
  const [saved, setSaved] = useState<Saved>();
  const open = ({ id }: Saved): void => void navigate(`/endpoints/${id}`, { replace: true });

  return (
    <>
      <Loaded query={types}>
        {(eventTypes) => (
          <EndpointForm
            endpoint={endpoint}
            eventTypes={eventTypes}
            onSaved={(answer) => (answer.secret || answer.warnings?.length ? setSaved(answer) : open(answer))}
          />
        )}
      </Loaded>
      {saved && (
        <Dialog title={say('The endpoint is saved', 'Endpoint guardado')} onClose={() => open(saved)}>
          <Handover
            secret={saved.secret}
            canBeRevealed={profiles.some(
              ({ name, reveals_secret }) => reveals_secret && name === saved.profile,
            )}
          >
            {saved.isOfEarlierTry && (
              <Notice tone="warn">
                {say(
                  `Your earlier try had already created it, for ${saved.url}. What you changed after that try is not saved: edit the endpoint to add it.`,
                  `Tu intento anterior ya lo había creado, para ${saved.url}. Lo que cambiaste después de ese intento no se guardó: edita el endpoint para añadirlo.`,
                )}
              </Notice>
            )}
            {saved.warnings?.map((warning, index) => (
              <Notice key={index} tone="warn">
                <WarningText warning={warning} />
              </Notice>
            ))}
          </Handover>
        </Dialog>
      )}
    </>
  );
}

function WarningText({ warning }: { warning: Schemas['Warning'] }): ReactNode {
  const { code, pattern, suggestion, message } = warning;
  const guess = suggestion && say(` Did you mean ${suggestion}?`, ` ¿Quisiste decir ${suggestion}?`);
  if (code === 'unknown_event_type')
    return (
      say(`No known event matches ${pattern}.`, `Ningún evento conocido coincide con ${pattern}.`) + guess
    );
  return (
    <>
      <p>
        {say(
          `What the filter asks of ${pattern} does not fit these events, so none may be sent.`,
          `Lo que el filtro pide de ${pattern} no encaja con estos eventos, así que puede que no se envíe ninguno.`,
        )}
        {guess}
      </p>
      <small>
        <ApiText text={message} />
      </small>
    </>
  );
}
