import type { ReactNode } from 'react';
import type { Endpoint, Profile } from '../api/client';
import { useWrite } from '../api/writes';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import { CloseButton } from '../parts/dialog';
import { Field, onSubmit, textOf } from '../parts/form';
import { useLeaveWarning } from '../parts/leave-warning';
import { Failure, Notice } from '../parts/states';
import { Handover } from './new-secret';
import { type Signing, SigningField } from './options/signing';
import { rollSecret } from './roll-secret';
import { isUnanswered } from './saving';

interface Props {
  readonly endpoint: Endpoint;
  readonly profile: Profile;
  /** The kind of signature that the endpoint has until now. */
  readonly from: Signing;
}

/** Replaces an endpoint's secret or key, perhaps with one of the other kind, and then shows the new one. */
export function Roll({ endpoint, profile, from }: Props): ReactNode {
  const roll = useWrite((send, form: FormData) => {
    const signing = textOf(form, 'signing') || from;
    const body = {
      overlap_seconds: Number(form.get('overlap')),
      signing: signing === from ? undefined : signing,
    };
    return rollSecret(send, endpoint, body);
  });
  // Only the very same request gets the secret of a try whose answer was lost, so the choices are then locked.
  const lostTry = isUnanswered(roll.error) ? roll.variables : undefined;
  useLeaveWarning(roll.isPending || lostTry !== undefined);

  if (roll.data) return <Handover secret={roll.data.secret} canBeRevealed={profile.reveals_secret} />;
  return (
    <form className="stack" onSubmit={onSubmit((form) => roll.mutate(lostTry ?? form))}>
      {endpoint.overlap_ends_at && !lostTry && (
        <Notice tone="warn">
          {say(
            `The one before the current one still signs, until ${dateTime(endpoint.overlap_ends_at)}. Replacing again stops it at once, whatever you choose below. If your server still uses it, deliveries will fail.`,
            `El valor anterior al actual sigue firmando hasta el ${dateTime(endpoint.overlap_ends_at)}, pero si reemplazas otra vez dejará de hacerlo de inmediato, elijas lo que elijas abajo. Si tu servidor aún lo usa, las entregas fallarán.`,
          )}
        </Notice>
      )}
      <fieldset className="stack" disabled={lostTry !== undefined}>
        {profile.allows_ed25519 && <SigningField initial={from} />}
        {profile.allows_overlap ? (
          <Field
            label={
              from === 'ed25519'
                ? say('The current key stops working', 'La clave actual deja de funcionar')
                : say('The current secret stops working', 'El secreto actual deja de funcionar')
            }
          >
            {(props) => (
              <select {...props} name="overlap" defaultValue={86_400}>
                <option value={0}>{say('At once', 'De inmediato')}</option>
                <option value={3_600}>{say('In an hour', 'En una hora')}</option>
                <option value={86_400}>{say('In a day', 'En un día')}</option>
              </select>
            )}
          </Field>
        ) : (
          <p>
            {say(
              'The old one stops working at once, so deliveries fail until your server has the new one.',
              'El valor anterior deja de funcionar de inmediato, así que las entregas fallarán hasta que tu servidor tenga el nuevo.',
            )}
          </p>
        )}
      </fieldset>
      <Failure error={roll.error} />
      {lostTry && (
        <p>
          {say(
            'It may have been replaced all the same. Press Replace again to see the new one: it is not replaced twice.',
            'Puede que sí se haya reemplazado. Pulsa Reemplazar otra vez para ver el nuevo valor: no se reemplaza dos veces.',
          )}
        </p>
      )}
      <div className="row end">
        <CloseButton />
        <button className="primary" disabled={roll.isPending}>
          {say('Replace', 'Reemplazar')}
        </button>
      </div>
    </form>
  );
}
