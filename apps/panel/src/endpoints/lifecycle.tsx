import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { type Endpoint, path } from '../api/client';
import { useWrite } from '../api/writes';
import { say } from '../language/language';
import { ConfirmDialog } from '../parts/confirm-dialog';
import { nameOf } from '../parts/endpoint-name';
import { Section } from '../parts/page';
import { Failure } from '../parts/states';
import { useSession } from '../session/session';

export function EnableButton({ endpointId }: { endpointId: string }): ReactNode {
  const enable = useWrite((send) => send('PATCH', path`/v1/endpoints/${endpointId}`, { status: 'enabled' }));
  return (
    <>
      <button disabled={enable.isPending} onClick={() => enable.mutate()}>
        {say('Enable', 'Activar')}
      </button>
      <Failure error={enable.error} />
    </>
  );
}

export function Lifecycle({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const navigate = useNavigate();
  const mayDelete = useSession().may('webhooks:write');
  const [asking, ask] = useState<'disable' | 'delete'>();
  const url = path`/v1/endpoints/${endpoint.id}`;
  const act = useWrite(
    (send) => (asking === 'delete' ? send('DELETE', url) : send('PATCH', url, { status: 'disabled' })),
    { onSuccess: () => (asking === 'delete' ? navigate('/endpoints') : ask(undefined)) },
  );
  const verbs = { disable: say('Disable', 'Desactivar'), delete: say('Delete', 'Eliminar') };
  const consequences = {
    disable: say(
      'Its pending deliveries fail, and it gets no events until you enable it. You can recover them then.',
      'Sus entregas pendientes fallan y no recibe eventos hasta que lo actives. Entonces podrás recuperarlos.',
    ),
    delete: say(
      'Its pending deliveries fail. This cannot be undone.',
      'Sus entregas pendientes fallan. No se puede deshacer.',
    ),
  };

  if (!mayDelete && endpoint.status === 'disabled' && !asking) return null;
  return (
    <Section title={say('Stop sending', 'Dejar de enviar')}>
      <div className="row">
        {endpoint.status === 'enabled' && <button onClick={() => ask('disable')}>{verbs.disable}</button>}
        {mayDelete && (
          <button className="danger" onClick={() => ask('delete')}>
            {verbs.delete}
          </button>
        )}
      </div>
      {asking && (
        <ConfirmDialog
          verb={verbs[asking]}
          write={act}
          title={say(`${verbs[asking]} ${nameOf(endpoint)}?`, `¿${verbs[asking]} ${nameOf(endpoint)}?`)}
          onClose={() => {
            act.reset();
            ask(undefined);
          }}
        >
          <p>{consequences[asking]}</p>
        </ConfirmDialog>
      )}
    </Section>
  );
}
