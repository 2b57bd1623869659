import type { ReactNode } from 'react';
import type { ApiError } from '../api/client';
import { credential } from '../api/credential';
import { say } from '../language/language';
import { RealmLink } from '../parts/realm-link';
import { Failure } from '../parts/states';
import type { Realm } from '../address/address';
import { isFramed } from '../storage';
import { Doorway, realmName } from './doorway';

/** The API could not say whose the credential is, which is no reason to ask for another. */
export function Unavailable({ error, retry }: { error: ApiError; retry: () => unknown }): ReactNode {
  return (
    <Doorway title={say('The panel cannot load', 'No se puede cargar el panel')}>
      <Failure error={error} retry={() => retry()} />
      <p>
        {say(
          'There is no need to sign in again. This page keeps trying.',
          'No hace falta que vuelvas a iniciar sesión. Esta página lo sigue intentando.',
        )}
      </p>
    </Doorway>
  );
}

interface WrongRealmProps {
  readonly asked: Realm;
  readonly own: Realm;
  readonly ownName: string | null;
}

export function WrongRealm({ asked, own, ownName }: WrongRealmProps): ReactNode {
  const isOwnTenant = asked.tenantId === own.tenantId;
  const [theirs, yours] = [realmName(asked, isOwnTenant ? ownName : null), realmName(own, ownName)];
  const title = isOwnTenant
    ? say('This page is in another environment', 'Esta página es de otro entorno')
    : say('This page is in another account', 'Esta página es de otra cuenta');
  return (
    <Doorway title={title}>
      <p>
        {say(
          `This address belongs to ${theirs}, but your key or link is for ${yours}.`,
          `Esta dirección es de ${theirs}, pero tu clave o tu enlace es de ${yours}.`,
        )}
      </p>
      {!isFramed && (
        <button className="primary" onClick={() => credential.set({})}>
          {say('Use another key', 'Usar otra clave')}
        </button>
      )}
      <RealmLink realm={own} className="button">
        {say('Go to my overview', 'Ir a mi resumen')}
      </RealmLink>
    </Doorway>
  );
}
