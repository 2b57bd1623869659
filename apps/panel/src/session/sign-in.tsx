import { type ReactNode, useSyncExternalStore } from 'react';
import { credential, signIn } from '../api/credential';
import { say } from '../language/language';
import { Field, onSubmit } from '../parts/form';
import { brand } from '../parts/brand';
import { Notice } from '../parts/states';
import { Doorway, realmName } from './doorway';
import { ReturnLink } from './return-link';
import { place } from '../address/place';
import { StaffEntrance } from './staff-entrance';

function submit(form: FormData): void {
  const token = String(form.get('key'))
    .trim()
    .replace(/^Bearer\s+|^http\S+#token=/i, '');
  if (/^[ -~]+$/.test(token)) signIn(token);
  else credential.set({ refusal: 'invalid' });
}

export function SignIn(): ReactNode {
  const { refusal } = useSyncExternalStore(credential.subscribe, credential.get);
  const realm = useSyncExternalStore(place.subscribe, place.get);
  const title = say('Sign in', 'Iniciar sesión');
  const reasons = {
    invalid: say(
      'That key or link is not valid, or has expired or been revoked. Ask for a new one.',
      'Esa clave o ese enlace no es válido, o ya venció o fue revocado. Pide otro.',
    ),
    ended: say('Your session has ended. Sign in again.', 'Tu sesión terminó. Vuelve a entrar.'),
    forbidden: say(
      "That key can only publish events. Enter a tenant's key, a staff key or the admin key.",
      'Esa clave solo sirve para publicar eventos. Escribe la clave de un cliente, una del personal o la de administración.',
    ),
  };

  return (
    <Doorway title={title}>
      {realm && (
        <p>{say(`This page belongs to ${realmName(realm)}.`, `Esta página es de ${realmName(realm)}.`)}</p>
      )}
      {refusal && <Notice tone="bad">{reasons[refusal]}</Notice>}
      <form className="stack" onSubmit={onSubmit(submit)}>
        <Field
          label={say('API key', 'Clave de API')}
          hint={say(
            'It is kept only until you close this tab.',
            'Solo se guarda hasta que cierres esta pestaña.',
          )}
        >
          {(props) => (
            <input
              {...props}
              name="key"
              type="password"
              placeholder="sk_test_…"
              autoComplete="off"
              required
              autoFocus
            />
          )}
        </Field>
        <button className="primary">{title}</button>
      </form>
      {brand.staff_sign_in && <StaffEntrance />}
      <ReturnLink className="button" />
    </Doorway>
  );
}
