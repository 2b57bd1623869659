import { type ReactNode, useState } from 'react';
import { path, type Schemas } from '../../api/client';
import { useList } from '../../api/queries';
import { useWrite } from '../../api/writes';
import { say } from '../../language/language';
import { ConfirmDialog } from '../../parts/confirm-dialog';
import { Section } from '../../parts/page';
import { type Column, ListTable } from '../../parts/table';
import { When } from '../../parts/values';
import { roleName } from '../../session/roles';

type StaffSession = Schemas['SessionView'];

/** The staff who are signed in through the provider's issuer. */
export function SessionsSection(): ReactNode {
  const list = useList<StaffSession>('/v1/sessions');
  const [ending, setEnding] = useState<StaffSession>();
  const endLabel = say('End session', 'Terminar sesión');
  const columns: Column<StaffSession>[] = [
    [say('Name', 'Nombre'), ({ name }) => name, 'wide'],
    [say('Role', 'Rol'), ({ role }) => roleName(role)],
    [say('Signed in', 'Entró'), ({ created_at }) => <When time={created_at} />],
    [say('Expires', 'Vence'), ({ expires_at }) => <When time={expires_at} />],
    [
      say('Access', 'Acceso'),
      (session) => (
        <button
          className="small"
          aria-label={`${endLabel}: ${session.name}`}
          onClick={() => setEnding(session)}
        >
          {endLabel}
        </button>
      ),
      'number',
    ],
  ];
  return (
    <Section title={say('Signed in now', 'Sesiones abiertas')}>
      <ListTable
        list={list}
        columns={columns}
        keyOf={({ id }) => id}
        empty={<p>{say('Nobody is signed in as staff.', 'Nadie ha entrado como personal.')}</p>}
      />
      {ending && <EndDialog session={ending} onClose={() => setEnding(undefined)} />}
    </Section>
  );
}

function EndDialog({
  session: { id, name },
  onClose,
}: {
  session: StaffSession;
  onClose: () => void;
}): ReactNode {
  const end = useWrite((send) => send('DELETE', path`/v1/sessions/${id}`), { onSuccess: onClose });
  return (
    <ConfirmDialog
      verb={say('End session', 'Terminar sesión')}
      write={end}
      title={say(`End the session of ${name}?`, `¿Terminar la sesión de ${name}?`)}
      onClose={onClose}
    >
      <p>
        {say(
          "It ends at once, and so do the panel links that it made. To keep this person from signing in again, also take their role away in your organization's sign-in service.",
          'Termina de inmediato, igual que los enlaces al panel que creó. Para que esta persona no vuelva a entrar, quítale también el rol en el servicio de inicio de sesión de tu organización.',
        )}
      </p>
    </ConfirmDialog>
  );
}
