import type { Schemas } from '../api/client';
import { count, dateTime } from '../language/format';
import { say } from '../language/language';
import { labelOf } from '../language/refusals/labels';
import { roleName } from '../session/roles';
import type { Role } from '../session/session';

export type AuditEntry = Schemas['AuditEntryView'];
type Action = AuditEntry['action'];
type RealmAction = Exclude<
  Action,
  `${'session' | 'tenant' | 'event_type' | 'encryption_key' | 'log_key' | 'endpoints' | 'events'}.${string}`
>;

/** The actions that a tenant's own part of the log can hold. */
export function realmActions(): Record<RealmAction, string> {
  return {
    'endpoint.created': say('Created an endpoint', 'Creó un endpoint'),
    'endpoint.edited': say('Edited an endpoint', 'Editó un endpoint'),
    'endpoint.enabled': say('Enabled an endpoint', 'Activó un endpoint'),
    'endpoint.disabled': say('Disabled an endpoint', 'Desactivó un endpoint'),
    'endpoint.deleted': say('Deleted an endpoint', 'Eliminó un endpoint'),
    'endpoint.secret_rolled': say('Rolled a secret', 'Renovó un secreto'),
    'endpoint.secret_revealed': say('Saw a secret', 'Vio un secreto'),
    'endpoint.tested': say('Sent a test', 'Envió una prueba'),
    'delivery.resent': say('Resent a delivery', 'Reenvió una entrega'),
    'recovery.started': say('Started a recovery', 'Inició una recuperación'),
    'key.created': say('Created a key', 'Creó una clave'),
    'key.edited': say('Changed a key by an import', 'Modificó una clave con una importación'),
    'key.revealed': say('Saw a new key again', 'Volvió a ver una clave nueva'),
    'key.revoked': say('Revoked a key', 'Revocó una clave'),
    'panel_link.created': say('Made a link to the panel', 'Creó un enlace al panel'),
    'panel_link.revealed': say('Saw a new link again', 'Volvió a ver un enlace nuevo'),
    'panel_link.revoked': say('Revoked a link to the panel', 'Revocó un enlace al panel'),
    'delivery.read': say("Read a delivery's data", 'Leyó los datos de una entrega'),
    'event.read': say("Read an event's data", 'Leyó los datos de un evento'),
    'feed.read': say("Read events' data", 'Leyó datos de eventos'),
    'subject.read': say("Read documents' data", 'Leyó datos de documentos'),
    'receipts.read': say('Read receipts', 'Leyó comprobantes'),
    'deliveries.exported': say('Exported deliveries', 'Exportó entregas'),
    'rejected_record.read': say('Read rejected records', 'Leyó registros rechazados'),
    'rejected_record.redriven': say('Took a rejected record in again', 'Publicó un registro rechazado'),
  };
}

export function allActions(): Record<Action, string> {
  return {
    ...realmActions(),
    'session.started': say('Signed in', 'Inició sesión'),
    'session.refused': say('Was refused a session', 'Se le negó la sesión'),
    'session.ended': say('Signed out', 'Cerró sesión'),
    'session.revoked': say('Revoked a session', 'Revocó una sesión'),
    'tenant.edited': say("Changed a tenant's settings", 'Cambió los ajustes de un cliente'),
    'tenant.erased': say('Erased a tenant', 'Borró un cliente'),
    'event_type.saved': say('Saved an event type', 'Guardó un tipo de evento'),
    'event_type.deleted': say('Deleted an event type', 'Eliminó un tipo de evento'),
    'encryption_key.rotated': say('Rotated the encryption key', 'Rotó la clave de cifrado'),
    'log_key.rotated': say('Rotated the key that signs evidence', 'Rotó la clave que firma la evidencia'),
    'endpoints.rebuilt': say('Rebuilt the endpoints', 'Reconstruyó los endpoints'),
    'events.replayed': say('Replayed events', 'Volvió a leer los eventos'),
  };
}

/** A name, or the words for an actor that has none. */
export function actorName({ actor, actor_id, actor_kind }: AuditEntry): string {
  if (actor_kind === 'system')
    return actor_id === 'issuer'
      ? say('The identity provider', 'El proveedor de identidad')
      : say('The system', 'El sistema');
  return actor === 'admin' && actor_id === 'admin'
    ? say('The admin key', 'La clave de administración')
    : actor;
}

/** By what right the actor acted. A link's user is only what its maker said, so the maker is always named. */
export function actorStanding({ actor_kind, actor_role, actor_id, made_by }: AuditEntry): string | undefined {
  const role = actor_role ? roleName(actor_role as Role) : undefined;
  switch (actor_kind) {
    case 'staff':
      return say(`Staff: ${role}`, `Personal: ${role}`);
    case 'key':
      return say('API key', 'Clave de API');
    case 'token':
      return say('Access token', 'Token de acceso');
    case 'command':
      return say('Command on a server', 'Comando en un servidor');
    case 'panel_link':
      return actor_id === 'admin'
        ? say('Link made with the admin key', 'Enlace creado con la clave de administración')
        : say(`Link made by ${made_by}`, `Enlace creado por ${made_by}`);
    default:
      return undefined;
  }
}

/** The entry's details, one on a line. One that has no label here is shown under its name in the API. */
export function detailLines({ details }: AuditEntry): string[] {
  const labels: Record<string, string> = {
    archive_years: say('Years in the archive', 'Años en el archivo'),
    attempt: say('Attempt', 'Intento'),
    corrected: say('Corrected', 'Corregido'),
    count: say('How many', 'Cantidad'),
    endpoint_id: 'Endpoint',
    event_id: say('Event', 'Evento'),
    expires_at: say('Expires', 'Vence'),
    fields: say('Fields', 'Campos'),
    first: say('First', 'Primero'),
    last: say('Last', 'Último'),
    legal_hold: say('Legal hold', 'Retención legal'),
    name: say('Name', 'Nombre'),
    overlap_seconds: say('Overlap in seconds', 'Solapamiento en segundos'),
    partner_id: say("Partner's id", 'Id del socio'),
    reason: say('Reason', 'Motivo'),
    repeat: say('Repeated request', 'Solicitud repetida'),
    retention_days: say('Days of history', 'Días de historial'),
    role: say('Role', 'Rol'),
    scopes: say('Scopes', 'Permisos'),
    since: say('From', 'Desde'),
    until: say('Until', 'Hasta'),
    user: say('For', 'Para'),
  };
  return Object.entries(details)
    .filter(([name, value]) => name !== 'cursor' && String(value) !== '')
    .map(([name, value]) => `${labels[name] ?? name}: ${detailText(name, value)}`);
}

function detailText(name: string, value: unknown): string {
  if (name === 'retention_days' && value === null) return say("the installation's", 'los de la instalación');
  if (value === null) return say('none', 'ninguno');
  if (typeof value === 'boolean') return value ? say('yes', 'sí') : 'no';
  if (typeof value === 'number') return count(value);
  if (Array.isArray(value))
    return value.map((each) => (name === 'fields' ? say(each, labelOf(each)) : each)).join(', ');
  if (name === 'role') return roleName(value as Role);
  const isTime = ['expires_at', 'since', 'until'].includes(name) && !Number.isNaN(Date.parse(String(value)));
  return isTime ? dateTime(String(value)) : String(value);
}
