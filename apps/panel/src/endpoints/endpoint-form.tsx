import { useMutation } from '@tanstack/react-query';
import { type InputHTMLAttributes, type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'react-router';
import { ApiError, call, type Endpoint, path, type Schemas } from '../api/client';
import { useEventTypes, useProfiles } from '../api/queries';
import { say } from '../language/language';
import { Field, onSubmit } from '../parts/form';
import { Failure, Loaded } from '../parts/states';
import { useSession } from '../session/session';
import { fieldsOf, textsOf } from './endpoint-fields';
import { PatternPicker, pickedPatterns } from './pattern-picker';

export type Saved = Schemas['SavedEndpoint'] & { secret?: string };

export function EndpointForm({
  endpoint,
  onSaved,
}: {
  endpoint?: Endpoint;
  onSaved: (saved: Saved) => void;
}): ReactNode {
  const { isAdmin, realm } = useSession();
  const types = useEventTypes(realm?.tenantId);
  const profiles = useProfiles();
  const texts = textsOf(endpoint);
  const save = useMutation({
    mutationFn(form: FormData) {
      const events = pickedPatterns(form);
      if (!events)
        throw new ApiError(422, { detail: say('Choose at least one event.', 'Elige al menos un evento.') });
      const fields = fieldsOf(form, events);
      return endpoint
        ? call<Saved>('PATCH', path`/v1/endpoints/${endpoint.id}`, fields)
        : call<Saved>('POST', '/v1/endpoints', fields);
    },
    onSuccess: onSaved,
  });
  // Enter sends the form from any field, which may be screens above the refusal.
  const buttons = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (save.error) buttons.current?.scrollIntoView({ block: 'center' });
  }, [save.error]);

  const isInvalid = (name: string): boolean | undefined =>
    save.error?.problem.errors?.some(({ field }) => field === name);
  const input = (
    name: string,
    label: string,
    { hint, ...rest }: InputHTMLAttributes<HTMLInputElement> & { hint?: string },
  ): ReactNode => (
    <Field label={label} hint={hint} isInvalid={isInvalid(name)}>
      {(props) => <input {...props} {...rest} name={name} />}
    </Field>
  );
  const limit = (
    name: 'timeout_seconds' | 'rate_limit' | 'max_concurrency',
    label: string,
    max: number,
  ): ReactNode => input(name, label, { type: 'number', min: 1, max, defaultValue: endpoint?.[name] ?? '' });

  return (
    <form className="card stack form" onSubmit={onSubmit(save.mutate)}>
      {input('url', 'URL', {
        required: true,
        inputMode: 'url',
        placeholder: 'https://',
        defaultValue: endpoint?.url,
        hint: say('A public https address of your server.', 'Una dirección https pública de tu servidor.'),
      })}
      {input('description', say('Description', 'Descripción'), {
        maxLength: 500,
        defaultValue: endpoint?.description ?? '',
      })}
      <Loaded query={types}>
        {(loaded) => <PatternPicker types={loaded} initial={endpoint?.events ?? []} />}
      </Loaded>

      <details>
        <summary>{say('More options', 'Más opciones')}</summary>
        <div className="stack">
          {(!endpoint || isAdmin) && (
            <Field
              label={say('Format', 'Formato')}
              hint={say(
                'The envelope, signature and retries that your server expects.',
                'La estructura, la firma y los reintentos que espera tu servidor.',
              )}
            >
              {(props) => (
                <select {...props} name="profile">
                  <option value="">
                    {endpoint?.profile ?? say("This account's default", 'El predeterminado de la cuenta')}
                  </option>
                  {profiles.map(
                    ({ name }) => name !== endpoint?.profile && <option key={name}>{name}</option>,
                  )}
                </select>
              )}
            </Field>
          )}
          {input('retry_schedule', say('Waits between attempts', 'Esperas entre intentos'), {
            placeholder: '10s, 5m, 2h',
            defaultValue: texts.retries,
            hint: say(
              "Empty for the format's own; 0 for no retries.",
              'Vacío para usar las del formato; 0 para no reintentar.',
            ),
          })}
          <div className="filters">
            {limit('timeout_seconds', say('Timeout in seconds', 'Tiempo de espera en segundos'), 60)}
            {limit('rate_limit', say('Most requests a second', 'Máximo por segundo'), 10_000)}
            {limit('max_concurrency', say('Most requests at once', 'Máximo a la vez'), 1_000)}
          </div>
          <Field
            label={say('Extra headers', 'Cabeceras adicionales')}
            hint={say(
              'One on each line. Saved values are hidden.',
              'Una por línea. Los valores guardados se ocultan.',
            )}
            isInvalid={isInvalid('headers')}
          >
            {(props) => (
              <textarea
                {...props}
                name="headers"
                rows={2}
                placeholder="Authorization: Bearer …"
                defaultValue={texts.headers}
                spellCheck={false}
              />
            )}
          </Field>
          {input('filter', say('Filter', 'Filtro'), {
            placeholder: '{"emitter_id": ["emi_1", "emi_2"]}',
            defaultValue: texts.filter,
            hint: say(
              'Only events whose data has these values.',
              'Solo los eventos cuyos datos tengan estos valores.',
            ),
          })}
          <label className="check">
            <input type="checkbox" name="ordered" defaultChecked={endpoint?.ordered} />
            {say(
              "Send each document's events one at a time, in order",
              'Enviar los eventos de cada documento de uno en uno y en orden',
            )}
          </label>
        </div>
      </details>

      <Failure error={save.error} />
      <div className="row end" ref={buttons}>
        <Link className="button" to={endpoint ? `/endpoints/${endpoint.id}` : '/endpoints'}>
          {say('Cancel', 'Cancelar')}
        </Link>
        <button className="primary" disabled={save.isPending || !types.data}>
          {say('Save', 'Guardar')}
        </button>
      </div>
    </form>
  );
}
