import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { path, type Schemas } from '../../api/client';
import { useList } from '../../api/queries';
import { useWrite } from '../../api/writes';
import { say } from '../../language/language';
import { brand } from '../../parts/brand';
import { ConfirmDialog } from '../../parts/confirm-dialog';
import { Dialog } from '../../parts/dialog';
import { Page } from '../../parts/page';
import { Notice } from '../../parts/states';
import { type Column, ListTable } from '../../parts/table';
import { Badge, When } from '../../parts/values';
import { roleName } from '../../session/roles';
import { useSession } from '../../session/session';
import { NewKey } from './new-key';
import { SessionsSection } from './sessions';

type Key = Schemas['KeyView'];

export function StaffKeysPage(): ReactNode {
  const list = useList<Key>('/v1/keys', { staff: 'true' }, false);
  const [isAdding, setAdding] = useState(false);
  const [revoking, setRevoking] = useState<Key>();
  const addLabel = say('Create a key', 'Crear una clave');
  const revokeLabel = say('Revoke', 'Revocar');

  const columns: Column<Key>[] = [
    [
      say('Name', 'Nombre'),
      ({ id, name }) => (
        <>
          <div>{name}</div>
          <small>{id}</small>
        </>
      ),
      'wide',
    ],
    [say('Role', 'Rol'), ({ role }) => role && roleName(role)],
    [say('Created', 'Creada'), ({ created_at }) => <When time={created_at} />],
    [say('Expires', 'Vence'), ({ expires_at }) => <Expiry time={expires_at} />],
    [
      say('Access', 'Acceso'),
      (key) => (
        <button
          className="small"
          aria-label={`${revokeLabel}: ${key.name ?? key.id}`}
          onClick={() => setRevoking(key)}
        >
          {revokeLabel}
        </button>
      ),
      'number',
    ],
  ];
  return (
    <Page
      title={say('Staff keys', 'Claves del personal')}
      lead={say(
        'Give each person a key of their own. Its role holds in every tenant, and the audit log shows its name.',
        'Dale a cada persona su propia clave. Su rol vale en todos los clientes, y su nombre aparece en el registro de auditoría.',
      )}
      actions={
        <button className="primary" onClick={() => setAdding(true)}>
          <Plus />
          {addLabel}
        </button>
      }
    >
      <div className="card stack">
        <ListTable
          list={list}
          columns={columns}
          keyOf={({ id }) => id}
          empty={<p>{say('Nobody has a staff key yet.', 'Nadie tiene aún una clave del personal.')}</p>}
        />
      </div>
      {brand.staff_sign_in && <SessionsSection />}
      {isAdding && (
        <Dialog title={addLabel} onClose={() => setAdding(false)}>
          <NewKey />
        </Dialog>
      )}
      {revoking && <RevokeDialog staffKey={revoking} onClose={() => setRevoking(undefined)} />}
    </Page>
  );
}

function Expiry({ time }: { time: string | null }): ReactNode {
  if (!time) return say('Never', 'Nunca');
  return (
    <>
      {Date.parse(time) <= Date.now() && <Badge tone="warn">{say('Expired', 'Vencida')}</Badge>}{' '}
      <When time={time} />
    </>
  );
}

function RevokeDialog({ staffKey, onClose }: { staffKey: Key; onClose: () => void }): ReactNode {
  const isOwn = useSession().id === staffKey.id;
  const revoke = useWrite((send) => send('DELETE', path`/v1/keys/${staffKey.id}`), { onSuccess: onClose });
  const holder = staffKey.name ?? staffKey.id;
  return (
    <ConfirmDialog
      verb={say('Revoke', 'Revocar')}
      write={revoke}
      title={say(`Revoke the key of ${holder}?`, `¿Revocar la clave de ${holder}?`)}
      onClose={onClose}
    >
      <p>
        {say(
          'It stops working at once, and so do the panel links that it made. This cannot be undone.',
          'Deja de funcionar de inmediato, igual que los enlaces al panel que creó. No se puede deshacer.',
        )}
      </p>
      {isOwn && (
        <Notice tone="warn">
          {say('You are signed in with this key.', 'Iniciaste sesión con esta clave.')}
        </Notice>
      )}
    </ConfirmDialog>
  );
}
