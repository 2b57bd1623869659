import { type ReactNode, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { type Endpoint, path } from '../api/client';
import { useProfiles, useRead } from '../api/queries';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Page } from '../parts/page';
import { Loaded, Loading, Notice } from '../parts/states';
import { EndpointForm, type Saved } from './endpoint-form';
import { NewSecret } from './secret';

export function NewEndpointPage(): ReactNode {
  return (
    <Page title={say('Add an endpoint', 'Añadir un endpoint')} back={['/endpoints', 'Endpoints']}>
      <Editor />
    </Page>
  );
}

export function EditEndpointPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useRead<Endpoint>(path`/v1/endpoints/${id}`, () => false);
  return (
    <Page title={say('Edit the endpoint', 'Editar el endpoint')} back={[`/endpoints/${id}`, 'Endpoint']}>
      {/* A form filled from the cache would undo whatever has been changed since. */}
      {query.isFetchedAfterMount ? (
        <Loaded query={query}>{(endpoint) => <Editor endpoint={endpoint} />}</Loaded>
      ) : (
        <Loading />
      )}
    </Page>
  );
}

/** After saving, it stops to show a new secret or any warning, and then goes to the endpoint. */
function Editor({ endpoint }: { endpoint?: Endpoint }): ReactNode {
  const navigate = useNavigate();
  const profiles = useProfiles();
  const [saved, setSaved] = useState<Saved>();
  const open = ({ id }: Saved): void => void navigate(`/endpoints/${id}`, { replace: true });

  return (
    <>
      <EndpointForm
        endpoint={endpoint}
        onSaved={(answer) => (answer.secret || answer.warnings ? setSaved(answer) : open(answer))}
      />
      {saved && (
        <Dialog title={say('The endpoint is saved', 'Endpoint guardado')} onClose={() => open(saved)}>
          {saved.secret && (
            <NewSecret
              secret={saved.secret}
              canBeRevealed={profiles.some(
                ({ name, reveals_secret }) => reveals_secret && name === saved.profile,
              )}
            />
          )}
          {saved.warnings?.map(({ pattern, suggestion }) => (
            <Notice key={pattern} tone="warn">
              {say(
                `No known event matches ${pattern}. Did you mean ${suggestion}?`,
                `Ningún evento conocido coincide con ${pattern}. ¿Quisiste decir ${suggestion}?`,
              )}
            </Notice>
          ))}
          <div className="row end">
            <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
          </div>
        </Dialog>
      )}
    </>
  );
}
