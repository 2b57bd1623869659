import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { call, path, type Schemas } from '../api/client';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Field, onSubmit } from '../parts/form';
import { Section } from '../parts/page';
import { Failure, Notice } from '../parts/states';
import { Code } from '../parts/values';

type Secret = Schemas['SecretView'];

interface Props {
  readonly endpointId: string;
  readonly profile: Schemas['ProfileView'];
}

export function NewSecret({ secret, canBeRevealed }: { secret: string; canBeRevealed: boolean }): ReactNode {
  return (
    <>
      <Code label={say('Signing secret', 'Secreto de firma')}>{secret}</Code>
      {!canBeRevealed && (
        <Notice tone="warn">
          {say('Copy it now: it is never shown again.', 'Cópialo ahora: no se volverá a mostrar.')}
        </Notice>
      )}
    </>
  );
}

export function SecretSection({ endpointId, profile }: Props): ReactNode {
  const [isRolling, setRolling] = useState(false);
  const reveal = useMutation({
    mutationFn: () => call<Secret>('GET', path`/v1/endpoints/${endpointId}/secret`),
  });

  function startRolling(): void {
    reveal.reset();
    setRolling(true);
  }

  return (
    <Section title={say('Signing secret', 'Secreto de firma')}>
      <p className="muted">
        {say('Your server checks each request with it.', 'Tu servidor verifica cada solicitud con él.')}{' '}
        {!profile.reveals_secret &&
          say(
            'It was shown only once. If it is lost, replace it.',
            'Solo se mostró una vez. Si se perdió, reemplázalo.',
          )}
      </p>
      <Failure error={reveal.error} />
      {reveal.data && <Code label={say('Current secret', 'Secreto actual')}>{reveal.data.secret}</Code>}
      <div className="row">
        {profile.reveals_secret && (
          <button onClick={() => (reveal.data ? reveal.reset() : reveal.mutate())}>
            {reveal.data ? say('Hide', 'Ocultar') : say('Reveal', 'Mostrar')}
          </button>
        )}
        <button onClick={startRolling}>{say('Replace', 'Reemplazar')}</button>
      </div>
      {isRolling && (
        <Dialog title={say('Replace the secret', 'Reemplazar el secreto')} onClose={() => setRolling(false)}>
          <Roll endpointId={endpointId} profile={profile} />
        </Dialog>
      )}
    </Section>
  );
}

function Roll({ endpointId, profile }: Props): ReactNode {
  const roll = useMutation({
    mutationFn: (form: FormData) =>
      call<Secret>('POST', path`/v1/endpoints/${endpointId}/roll-secret`, {
        overlap_seconds: Number(form.get('overlap')),
      }),
  });
  if (roll.data) {
    return (
      <>
        <NewSecret secret={roll.data.secret} canBeRevealed={profile.reveals_secret} />
        <div className="row end">
          <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
        </div>
      </>
    );
  }
  return (
    <form className="stack" onSubmit={onSubmit(roll.mutate)}>
      {profile.allows_overlap ? (
        <Field label={say('The old secret stops working', 'El secreto anterior deja de funcionar')}>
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
            'The old secret stops working at once, so deliveries fail until your server has the new one.',
            'El secreto anterior deja de funcionar de inmediato, así que las entregas fallarán hasta que tu servidor tenga el nuevo.',
          )}
        </p>
      )}
      <Failure error={roll.error} />
      <div className="row end">
        <CloseButton />
        <button className="primary" disabled={roll.isPending}>
          {say('Replace', 'Reemplazar')}
        </button>
      </div>
    </form>
  );
}
