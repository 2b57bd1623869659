import type { components } from '@aviso/client/openapi';

/** An event has a `type` too. Its fields keep their names, since a record is corrected as JSON. */
type EndpointField = Exclude<keyof components['schemas']['EditEndpoint'], 'type'>;

/** What the Spanish forms call the API's fields. The panel does not compile until a new option of endpoints is here. */
export const LABELS: Readonly<Record<EndpointField, string> & Record<string, string>> = {
  url: 'URL',
  description: 'Descripción',
  events: 'Eventos',
  profile: 'Formato',
  status: 'Estado',
  credentials: 'Credenciales',
  signing: 'Firma',
  retry_schedule: 'Esperas entre intentos',
  timeout_seconds: 'Tiempo de espera en segundos',
  rate_limit: 'Máximo por segundo',
  max_concurrency: 'Máximo a la vez',
  success_statuses: 'Otros códigos que significan entregado',
  headers: 'Cabeceras',
  filter: 'Filtro',
  ordered: 'Orden',
  chat: 'Enviar cada evento como',
  template: 'Plantilla',
  client_certificate: 'Certificado de cliente',
  trusted_ca: 'Autoridades de confianza',
  oauth2: 'OAuth2',

  certificate: 'Certificado',
  token_url: 'URL del token',
  client_id: 'ID de cliente',
  client_secret: 'Secreto de cliente',
  username: 'Usuario',
  password: 'Contraseña',
  mechanism: 'Mecanismo SASL',
  access_key_id: 'ID de la clave de acceso',
  secret_access_key: 'Clave de acceso secreta',
  session_token: 'Token de sesión',
  region: 'Región',

  overlap_seconds: 'El secreto actual deja de funcionar',
  endpoint_id: 'Endpoint',
  since: 'Desde',
  until: 'Hasta',
  search: 'Buscar',

  name: 'Nombre',
  role: 'Rol',
  expires_at: 'Vence',

  contacts: 'Contactos',
  locale: 'Idioma de su correo',
  time_zone: 'Zona horaria',
  partner_id: 'Id del socio',
  retention_days: 'Días de historial',
  archive_years: 'Años en el archivo',
  legal_hold: 'Retención legal',

  key: 'Clave',
  value: 'Valor',
  body: 'Contenido',
};

/** A field's label, or its own name if no form has one for it. */
export function labelOf(field: string): string {
  return Object.hasOwn(LABELS, field) ? (LABELS[field] as string) : field;
}
