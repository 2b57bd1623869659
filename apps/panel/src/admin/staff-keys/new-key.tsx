import { type ReactNode, useState } from 'react';
import type { Schemas } from '../../api/client';
import { useWrite } from '../../api/writes';
import { Handover } from '../../endpoints/new-secret';
import { say } from '../../language/language';
import { CloseButton } from '../../parts/dialog';
import { Field, onSubmit, textOf } from '../../parts/form';
import { Failure } from '../../parts/states';
import { describeRole, roleName, ROLES } from '../../session/roles';
import type { Role } from '../../session/session';

const DAY_MS = 86_400_000;

/** Asks whose the key is and what it may do, and then shows it once. */
export function NewKey(): ReactNode {
  const [role, setRole] = useState<Role>('viewer');
  // The expiry counts from a fixed time, so that a second try after a lost answer is the same request, and gets the key.
  const [openedAtMs] = useState(Date.now);
  const create = useWrite((send, form: FormData) => {
    const days = Number(form.get('days'));
    const expires_at = days ? new Date(openedAtMs + days * DAY_MS).toISOString() : undefined;
    return send<Schemas['CreatedKey']>('POST', '/v1/keys', { name: textOf(form, 'name'), role, expires_at });
  });

  if (create.data) {
    const label = say("The key's value", 'Valor de la clave');
    return <Handover secret={create.data.key ?? undefined} label={label} canBeRevealed={false} />;
  }
  return (
    <form className="stack" onSubmit={onSubmit(create.mutate)}>
      <Field
        label={say('Name', 'Nombre')}
        hint={say('Of the person who will use it.', 'De la persona que la usará.')}
      >
        {(props) => <input {...props} name="name" maxLength={200} autoComplete="off" required />}
      </Field>
      <Field label={say('Role', 'Rol')} hint={describeRole(role)}>
        {(props) => (
          <select {...props} value={role} onChange={({ target }) => setRole(target.value as Role)}>
            {ROLES.map((each) => (
              <option key={each} value={each}>
                {roleName(each)}
              </option>
            ))}
          </select>
        )}
      </Field>
      <Field label={say('Expires', 'Vence')}>
        {(props) => (
          <select {...props} name="days" defaultValue={90}>
            <option value={1}>{say('In a day', 'En un día')}</option>
            <option value={30}>{say('In 30 days', 'En 30 días')}</option>
            <option value={90}>{say('In 90 days', 'En 90 días')}</option>
            <option value={365}>{say('In a year', 'En un año')}</option>
            <option value={0}>{say('Never', 'Nunca')}</option>
          </select>
        )}
      </Field>
      <Failure error={create.error} />
      <div className="row end">
        <CloseButton />
        <button className="primary" disabled={create.isPending}>
          {say('Create', 'Crear')}
        </button>
      </div>
    </form>
  );
}
