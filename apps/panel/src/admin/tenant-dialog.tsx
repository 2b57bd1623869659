import { type InputHTMLAttributes, type ReactNode, useState } from 'react';
import { path, type Schemas } from '../api/client';
import { faultOf } from '../api/faults';
import { known, useRead } from '../api/queries';
import { useWrite } from '../api/writes';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Field, onSubmit } from '../parts/form';
import { Failure, Notice } from '../parts/states';
import { changesOf, draftOf, shortensHistory, type TenantDraft } from './tenant-draft';

type Tenant = Schemas['TenantView'];
type TextField = Exclude<keyof TenantDraft, 'legal_hold'>;

interface Binding {
  readonly value: string;
  readonly onChange: (event: { target: { value: string } }) => void;
}

/** Edits what the admin says about a tenant. It sends only what was changed, so it undoes nobody else's change. */
export function TenantDialog({ tenant, onClose }: { tenant: Tenant; onClose: () => void }): ReactNode {
  const [draft, setDraft] = useState(draftOf(tenant));
  const changes = changesOf(tenant, draft);
  const save = useWrite((send) => send('PATCH', `/v1/tenants/${encodeURIComponent(tenant.id)}`, changes), {
    onSuccess: onClose,
  });
  const bound = (name: TextField): Binding => ({
    value: draft[name],
    onChange: ({ target }) => setDraft({ ...draft, [name]: target.value }),
  });
  const input = (
    name: TextField,
    label: string,
    hint?: string,
    more?: InputHTMLAttributes<HTMLInputElement>,
  ): ReactNode => (
    <Field label={label} hint={hint} fault={faultOf(save.error, name)}>
      {(props) => <input {...props} {...bound(name)} autoComplete="off" {...more} />}
    </Field>
  );
  const byDefault = say(
    "Left empty, the installation's.",
    'Si se deja en blanco, vale lo de la instalación.',
  );
  const name = tenant.name || tenant.id;

  return (
    <Dialog title={say(`Settings of ${name}`, `Ajustes de ${name}`)} onClose={onClose}>
      <form className="stack" onSubmit={onSubmit(() => save.mutate())}>
        {input('name', say('Name', 'Nombre'))}
        <Field
          label={say('Contacts', 'Contactos')}
          hint={say(
            'One mail address on each line. If mail is on, they are told of trouble at its endpoints.',
            'Una dirección de correo por línea. Si el correo está activado, se les avisa de los problemas de sus endpoints.',
          )}
          fault={faultOf(save.error, 'contacts')}
        >
          {(props) => <textarea {...props} {...bound('contacts')} rows={4} spellCheck={false} />}
        </Field>
        <Field
          label={say('Language of its mail', 'Idioma de su correo')}
          fault={faultOf(save.error, 'locale')}
        >
          {(props) => (
            <select {...props} {...bound('locale')}>
              <option value="">{say("The installation's", 'El de la instalación')}</option>
              <option value="es">Español</option>
              <option value="en">English</option>
              {tenant.locale?.includes('-') && <option>{tenant.locale}</option>}
            </select>
          )}
        </Field>
        {input('time_zone', say('Time zone', 'Zona horaria'), byDefault, { list: 'time-zones' })}
        <datalist id="time-zones">
          {Intl.supportedValuesOf('timeZone').map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
        {input(
          'partner_id',
          say("Partner's id", 'Id del socio'),
          say(
            "That tenant's endpoints also get this one's events.",
            'Los endpoints de ese cliente también reciben los eventos de este.',
          ),
        )}
        {typeof changes.partner_id === 'string' && <NewPartner id={changes.partner_id} />}
        {input('retention_days', say('Days of history', 'Días de historial'), byDefault, {
          inputMode: 'numeric',
        })}
        {input(
          'archive_years',
          say('Years in the archive', 'Años en el archivo'),
          say('Left empty, nothing is archived.', 'Si se deja en blanco, no se archiva nada.'),
          { inputMode: 'numeric' },
        )}
        <label className="check">
          <input
            type="checkbox"
            checked={draft.legal_hold}
            onChange={({ target }) => setDraft({ ...draft, legal_hold: target.checked })}
          />
          {say('Legal hold: nothing of it is deleted', 'Retención legal: no se elimina nada suyo')}
        </label>
        {shortensHistory(tenant, changes) && (
          <Notice tone="warn">
            {say(
              'With this change, older history may be deleted for good.',
              'Con este cambio, puede que el historial más antiguo se elimine para siempre.',
            )}
          </Notice>
        )}
        <Failure error={save.error} />
        <div className="row end">
          <CloseButton />
          <button className="primary" disabled={save.isPending || Object.keys(changes).length === 0}>
            {say('Save', 'Guardar')}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** The API takes any well-formed id as a partner, so a slip of the finger would give the invoices to somebody else. */
function NewPartner({ id }: { id: string }): ReactNode {
  const partner = known(useRead<Tenant>(path`/v1/tenants/${id}`, () => false));
  if (!partner) return null;
  return (
    <Notice tone="warn">
      {partner.name
        ? say(
            `${partner.name} will be able to read every new event of this tenant.`,
            `${partner.name} podrá leer todos los eventos nuevos de este cliente.`,
          )
        : say(
            `No tenant with a name has the id ${id}. Check it: whoever has that id, now or later, will be able to read every new event of this tenant.`,
            `Ningún cliente con nombre tiene el id ${id}. Revísalo: quien tenga ese id, ahora o después, podrá leer todos los eventos nuevos de este cliente.`,
          )}
    </Notice>
  );
}
