/** Why a request as a whole is refused: rights, limits, conflicts, periods, and a service that cannot answer. */
export const REQUESTS = {
  'There is no such <resource>.': 'Eso no existe en esta cuenta y este entorno.',
  'The endpoint is disabled. Enable it first.': 'El endpoint está desactivado. Actívalo primero.',
  'What is stored no longer gives the body whose hash this attempt recorded, so no request is shown.':
    'Lo que está guardado ya no da el cuerpo cuyo hash registró este intento, así que no se muestra la solicitud.',
  'The endpoint has been deleted.': 'El endpoint fue eliminado.',
  'The endpoint has changed since it was read. Read it again.': 'El endpoint cambió después de que se leyó.',
  'The tenant is under a legal hold, and cannot be deleted until legal_hold is set to false.':
    'El cliente está bajo retención legal, y no se puede eliminar hasta que legal_hold sea false.',
  'must be another tenant': 'debe ser otro cliente',
  'must not link the operations tenant, whose events tell of all the others':
    'no puede vincular al cliente de operaciones, cuyos eventos hablan de todos los demás',
  'must not be a tenant that has a partner itself, and this one has <partner>':
    'no puede ser un cliente que ya tiene un socio, y este tiene a <partner>',
  'must not be set on a tenant that is a partner itself, as this one is of <taxpayer>':
    'no se puede asignar a un cliente que ya es socio de otro, y este lo es de <taxpayer>',
  'Several taxpayers have a document with this subject. Name one with origin_tenant_id.':
    'Varios contribuyentes tienen un documento con este identificador. Indique uno con origin_tenant_id.',
  'The tenant cannot be deleted while <partner>, which is or was its partner, is under a legal hold.':
    'El cliente no se puede eliminar mientras <partner>, que es o fue su socio, esté bajo retención legal.',
  'must be the version of the endpoint, such as "3"': 'debe ser la versión del endpoint, como "3"',
  'belongs to another endpoint': 'ya pertenece a otro endpoint',
  'A tenant may have <max> endpoints in each environment.':
    'Una cuenta puede tener <max> endpoints en cada entorno.',
  '<+limit> Delete one first.': '<limit> Elimina uno primero.',
  'This Idempotency-Key was used with another body. Send the same body, or a new key.':
    'Aquel intento llevaba otros datos.',

  'An endpoint may have <max> recoveries running at once.':
    'Un endpoint puede tener <max> recuperaciones en curso a la vez.',
  'is in the future: check its offset': 'está en el futuro; revisa la fecha y la zona horaria',
  'is required without delivery_id, since or until':
    'se requiere un valor si no se indica una entrega ni un período',
  'is required without event_id': 'se requiere un valor si no se indica un evento',
  'must be after since': 'debe ser posterior a «Desde»',
  'must be en or es, alone or with a region as in es-SV':
    'debe ser en o es, solo o con una región, como es-SV',
  'must be a list of mail addresses': 'debe ser una lista de direcciones de correo',
  'must hold at most <max> addresses': 'se admiten como máximo <max> direcciones',
  'must hold addresses such as ana@example.com, with no accents before the @, and number <place> is not one':
    'se esperan direcciones como ana@example.com, sin tildes ni ñ antes de la @, y la número <place> no lo es',
  'must be an IANA time zone, such as America/El_Salvador':
    'debe ser una zona horaria de la IANA, como America/El_Salvador',
  'must be before until': 'debe ser anterior a «Hasta»',
  'must be at most <max> <interval>s before until<?advice>':
    'puede ser como máximo <max> <interval> anterior a «Hasta»<advice>',
  '; use interval=day for more': '; para un periodo mayor, consulta por días',

  'Only the admin may <+action>.': 'Solo el administrador puede <action>.',
  'give an endpoint its id, secret, status or creation time':
    'asignar el id, el secreto, el estado o la fecha de creación de un endpoint',
  'must be between 1970 and now': 'debe estar entre 1970 y ahora',
  "change an endpoint's profile": 'cambiar el formato de un endpoint',
  'This needs <+right>.': 'Para esto se necesita <right>.',
  'the role admin': 'el rol Administración',
  'the role support or admin': 'el rol Soporte o Administración',
  'the admin key': 'la clave de administración',
  "a tenant's key": 'la clave de un cliente',
  'the scope <scope>': 'el permiso <scope>',
  '<+fault>: this header says whom the admin acts for':
    '<fault>: esta cabecera indica en nombre de quién actúa el administrador',
  'This key publishes only to the <environment> environment.':
    'Esta clave solo publica en el entorno "<environment>".',
  'Send "Authorization: Bearer <key>".': 'Falta la clave de acceso.',
  'The key is unknown, revoked or expired.': 'La clave no existe, fue revocada o venció.',
  'The access token is not valid: <+cause>.': 'El token de acceso no es válido: <cause>.',
  'The access token is not valid: its tenant has been deleted since it was issued.':
    'El token de acceso no es válido: su cuenta fue eliminada después de emitirlo.',
  'its claim "<claim>" <+fault>': 'su atributo "<claim>" <fault>',
  'it has expired': 'ya venció',

  'A credential may make <+limit>.': 'Cada clave o enlace puede hacer <limit>.',
  '<rate> requests a second, in bursts of <burst>': '<rate> solicitudes por segundo, en ráfagas de <burst>',
  'Too many exports are running: a tenant may have <max> at once. Wait for one to end.':
    'Hay demasiadas exportaciones en curso: una cuenta puede tener <max> a la vez. Espera a que termine alguna.',
  'An export needs HTTP/1.1, which shows when it is cut short. In nginx, set proxy_http_version 1.1.':
    'Una exportación necesita HTTP/1.1, que avisa si se corta. En nginx, configura proxy_http_version 1.1.',
  'goes only with format=csv': 'solo se admite con el formato CSV',
  'A request may be at most <max> MiB.': 'Una solicitud puede ocupar como máximo <max> MiB.',
  'The URL and headers may be at most <max> KiB.':
    'La URL y las cabeceras pueden ocupar como máximo <max> KiB.',
  'The request is not valid HTTP/1.1, or came too slowly.':
    'La solicitud no es HTTP/1.1 válido o llegó demasiado despacio.',
  'This process is stopping. Try again.': 'El servicio se está deteniendo. Inténtalo de nuevo.',
  'Aviso has too much work waiting. Try again shortly.': 'Aviso tiene demasiado trabajo pendiente.',
  'The database cannot be reached. Try again shortly.': 'No hay conexión con la base de datos.',
  'Some of this history is in the archive, which cannot be read now. Try again later.':
    'Parte de este historial está en el archivo histórico, que ahora no se puede leer. Inténtalo más tarde.',
  'The key cannot be used here: <+cause>.': 'La clave no se puede usar aquí: <cause>.',
  'The key cannot be checked at the moment. Try again shortly.':
    'Ahora mismo no se puede comprobar la clave. Vuelve a intentarlo en un momento.',
  'Too many unknown keys are being tried, so this one was not checked. Try again shortly.':
    'Se están probando demasiadas claves desconocidas, y esta no se comprobó. Vuelve a intentarlo en un momento.',
  "The token issuer's keys cannot be read. Try again shortly.":
    'No se pueden leer las claves del emisor del token.',
  "Another session of the database keeps this tenant's or its partner's events locked. Try again shortly.":
    'Otra sesión de la base de datos mantiene bloqueados los eventos de este cliente o los de su socio.',
  "Another session of the database keeps this tenant's events locked. Try again shortly.":
    'Otra sesión de la base de datos mantiene bloqueados los eventos de este cliente.',
  'Kafka cannot be read: <+error>': 'No se puede leer de Kafka: <error>',
  'Aviso failed to handle the request. Its log has the cause.':
    'Aviso no pudo atender la solicitud. La causa está en su registro.',
};
