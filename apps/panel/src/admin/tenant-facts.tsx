import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Facts } from '../parts/page';

/** A tenant's settings for the staff who may only read them, and who are asked who gets its mail. */
export function TenantFacts({
  tenant,
  onClose,
}: {
  tenant: Schemas['TenantView'];
  onClose: () => void;
}): ReactNode {
  const name = tenant.name || tenant.id;
  const none = say('None', 'Ninguno');
  const byDefault = say("The installation's", 'Lo de la instalación');
  return (
    <Dialog title={say(`Settings of ${name}`, `Ajustes de ${name}`)} onClose={onClose}>
      <Facts
        facts={[
          [say('Contacts', 'Contactos'), tenant.contacts.join(', ') || none],
          [say('Language of its mail', 'Idioma de su correo'), tenant.locale ?? byDefault],
          [say('Time zone', 'Zona horaria'), tenant.time_zone ?? byDefault],
          [say("Partner's id", 'Id del socio'), tenant.partner_id ?? none],
          [say('Days of history', 'Días de historial'), tenant.retention_days ?? byDefault],
          [say('Years in the archive', 'Años en el archivo'), tenant.archive_years || none],
          [say('Legal hold', 'Retención legal'), tenant.legal_hold ? say('Yes', 'Sí') : 'No'],
        ]}
      />
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </Dialog>
  );
}
