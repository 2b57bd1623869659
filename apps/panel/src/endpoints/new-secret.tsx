import { type ReactNode, useState } from 'react';
import { say } from '../language/language';
import { CloseButton, useHoldOpen } from '../parts/dialog';
import { useLeaveWarning } from '../parts/leave-warning';
import { Notice } from '../parts/states';
import { Code } from '../parts/values';

/** With Ed25519, the API gives the public key wherever it would give a secret. */
function isPublicKey(secret: string): boolean {
  return secret.startsWith('whpk_');
}

/** A dialog that opens looks for the attribute, which React does not set. One that is open already needs the call. */
function takeFocus(element: HTMLElement | null): void {
  element?.setAttribute('autofocus', '');
  element?.focus();
}

interface Props {
  readonly secret: string | undefined;
  /** What the secret is, unless it is an endpoint's. */
  readonly label?: string;
  readonly canBeRevealed: boolean;
  readonly children?: ReactNode;
}

/**
 * The end of a dialog that may have a new secret to give. It takes the focus, and a secret that is shown only once must be
 * acknowledged, so that nothing dismisses it unread.
 */
export function Handover({ secret, label, canBeRevealed, children }: Props): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const isShownOnce = secret !== undefined && !isPublicKey(secret) && !canBeRevealed;
  const wouldLose = isShownOnce && !isCopied;
  useLeaveWarning(wouldLose);
  useHoldOpen(wouldLose);
  return (
    <div ref={takeFocus} tabIndex={-1} className="stack handover">
      {secret &&
        (isPublicKey(secret) ? (
          <PublicKey text={secret} />
        ) : (
          <Code label={label ?? say('Signing secret', 'Secreto de firma')}>{secret}</Code>
        ))}
      {isShownOnce && (
        <>
          <Notice tone="warn">
            {say('Copy it now: it is never shown again.', 'Cópialo ahora: no se volverá a mostrar.')}
          </Notice>
          <label className="check">
            <input type="checkbox" checked={isCopied} onChange={() => setCopied(!isCopied)} />
            {say('I have copied it', 'Ya lo copié')}
          </label>
        </>
      )}
      {children}
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </div>
  );
}

export function PublicKey({ text }: { text: string }): ReactNode {
  return (
    <>
      <Code label={say('Public key', 'Clave pública')}>{text}</Code>
      <p className="muted">
        {say(
          'Your server checks the v1a signature of each request with it. It cannot sign, so it need not be hidden.',
          'Tu servidor verifica con ella la firma v1a de cada solicitud. No sirve para firmar, así que no hace falta ocultarla.',
        )}
      </p>
    </>
  );
}
