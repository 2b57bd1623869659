import { say } from '../language/language';
import type { Role } from './session';

export const ROLES: readonly Role[] = ['viewer', 'support', 'admin'];

export function roleName(role: Role): string {
  return {
    viewer: say('Viewer', 'Consulta'),
    support: say('Support', 'Soporte'),
    admin: say('Admin', 'Administración'),
  }[role];
}

export function describeRole(role: Role): string {
  return {
    viewer: say(
      'Reads endpoints, deliveries and stats. Sees no payload or secret, and changes nothing.',
      'Consulta endpoints, entregas y estadísticas. No ve contenidos ni secretos, y no cambia nada.',
    ),
    support: say(
      'Also reads payloads, tests, resends, recovers, enables, disables and redrives. Sees no secret.',
      'Además ve contenidos, prueba, reenvía, recupera, activa, desactiva y publica registros rechazados. No ve secretos.',
    ),
    admin: say(
      'Does everything, which includes reading secrets, making keys and erasing tenants.',
      'Puede hacerlo todo, incluso ver secretos, crear claves y borrar clientes.',
    ),
  }[role];
}
