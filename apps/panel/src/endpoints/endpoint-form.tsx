import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Endpoint, EventType } from '../api/client';
import { type Fault, faultOf } from '../api/faults';
import { useProfiles } from '../api/queries';
import { say } from '../language/language';
import { reportValidity, showRefusal } from '../parts/folds';
import { Field } from '../parts/form';
import { Failure } from '../parts/states';
import { useSession } from '../session/session';
import { ConflictNotice } from './conflict-notice';
import { OptionFold } from './option-folds';
import { destinationOf } from './options/destinations';
import { PatternPicker } from './pattern-picker';
import { isUnanswered, type Saved } from './saving';
import { useSave } from './use-save';
import { useSituation } from './use-situation';

interface Props {
  readonly endpoint?: Endpoint;
  readonly eventTypes: readonly EventType[];
  readonly onSaved: (saved: Saved) => void;
}

export function EndpointForm({ onSaved, ...given }: Props): ReactNode {
  const navigate = useNavigate();
  const isAdmin = useSession().may('admin');
  // Both are read again in the background. If the fields followed, that would pass for the user's edit.
  const [{ endpoint, eventTypes }] = useState(given);
  const [situation, noteChoices] = useSituation(endpoint, eventTypes);
  const form = useRef<HTMLFormElement>(null);
  const [save, conflict] = useSave(form, endpoint, onSaved);
  useEffect(() => {
    if (save.error) showRefusal(form.current as HTMLFormElement);
  }, [save.error]);

  const destination = destinationOf(situation.type);
  const fold = { situation, refusal: save.error };
  const isWebhook = situation.type === 'webhook';
  return (
    <form
      ref={form}
      className="card stack form"
      // The browser's own check comes before the folds are opened, and gives up on a field that it cannot show.
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (reportValidity(event.currentTarget)) save.mutate(new FormData(event.currentTarget));
      }}
      onChange={({ currentTarget }) => noteChoices(new FormData(currentTarget))}
    >
      <Field label="URL" hint={destination.urlHint} fault={faultOf(save.error, 'url')}>
        {(props) => (
          <input
            {...props}
            name="url"
            required
            inputMode="url"
            placeholder={destination.exampleUrl}
            defaultValue={endpoint?.url}
          />
        )}
      </Field>
      <OptionFold
        {...fold}
        name="destination"
        title={endpoint ? destination.label : say('Send to a queue instead', 'Enviar a una cola')}
        startsOpen={!endpoint && !situation.offeredTypes.includes('webhook')}
      />
      <Field label={say('Description', 'Descripción')} fault={faultOf(save.error, 'description')}>
        {(props) => (
          <input {...props} name="description" maxLength={500} defaultValue={endpoint?.description ?? ''} />
        )}
      </Field>
      <PatternPicker
        types={eventTypes}
        initial={endpoint?.events ?? []}
        fault={faultOf(save.error, 'events')}
      />

      <OptionFold
        {...fold}
        name="more"
        title={say('More options', 'Más opciones')}
        before={
          (!endpoint || isAdmin) && (
            <ProfileField saved={endpoint?.profile} fault={faultOf(save.error, 'profile')} />
          )
        }
      >
        <OptionFold
          {...fold}
          name="body"
          title={
            isWebhook
              ? say('Template, Slack or Teams', 'Plantilla, Slack o Teams')
              : say('Template', 'Plantilla')
          }
        />
        <OptionFold
          {...fold}
          name="access"
          title={
            isWebhook
              ? say('Certificates and OAuth2', 'Certificados y OAuth2')
              : say('Certificates', 'Certificados')
          }
        />
      </OptionFold>

      {conflict && endpoint && !isUnanswered(save.error) && (
        <ConflictNotice conflict={conflict} opened={endpoint} />
      )}
      {save.error !== conflict && <Failure error={save.error} />}
      <div className="row end">
        <button
          type="button"
          disabled={save.isPending}
          onClick={() => void navigate(endpoint ? `/endpoints/${endpoint.id}` : '/endpoints')}
        >
          {say('Cancel', 'Cancelar')}
        </button>
        <button className="primary" disabled={save.isPending}>
          {conflict ? say('Save my changes', 'Guardar mis cambios') : say('Save', 'Guardar')}
        </button>
      </div>
    </form>
  );
}

function ProfileField({ saved, fault }: { saved: string | undefined; fault: Fault | undefined }): ReactNode {
  const profiles = useProfiles(saved);
  // A provider that offers only its own profile leaves nothing to choose.
  if (profiles.length === 1) return null;
  return (
    <Field
      label={say('Format', 'Formato')}
      hint={say(
        'The envelope, signature and retries that your server expects.',
        'La estructura, la firma y los reintentos que espera tu servidor.',
      )}
      fault={fault}
    >
      {(props) => (
        <select {...props} name="profile">
          <option value="">{saved ?? say("This account's default", 'El predeterminado de la cuenta')}</option>
          {profiles.map(({ name }) => name !== saved && <option key={name}>{name}</option>)}
        </select>
      )}
    </Field>
  );
}
