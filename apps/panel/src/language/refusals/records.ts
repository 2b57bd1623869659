/** Why a record was rejected, or why its correction is. */
export const RECORDS = {
  'The record has no value.': 'El registro no tiene valor.',
  'The record is larger than 8 MiB.': 'El registro ocupa más de 8 MiB.',
  'The record was too large to be kept whole. Publish its event anew.':
    'El registro era demasiado grande para guardarlo entero. Publica su evento de nuevo.',
  'The row is larger than <max> MB, so it stays in its table. Correct or delete it there.':
    'La fila ocupa más de <max> MB, así que sigue en su tabla. Corrígela o elimínala allí.',
  'AVISO_SOURCES_FILE no longer has a source named <name>.':
    'AVISO_SOURCES_FILE ya no tiene una fuente llamada <name>.',
  'Its source now skips the record: <+reason>.': 'Su fuente ahora omite el registro: <reason>.',
  'The record has already become the event <id>, with other content. Nothing was published now.':
    'El registro ya se convirtió en el evento <id>, con otro contenido. Ahora no se publicó nada.',
  'Its tenant was deleted meanwhile.': 'Su cliente se eliminó mientras tanto.',
  "must be left out for a table's row": 'debe omitirse en la fila de una tabla',
  'is set by Aviso': 'tiene un valor que pone Aviso',
  'has U+FFFD where the record has bytes that are not UTF-8: write the characters that were meant':
    'tiene U+FFFD donde el registro tiene bytes que no son UTF-8: escribe los caracteres que corresponden',
  'must be a string of whole characters': 'debe ser un texto de caracteres completos',
  "must be an object that gives a string or null for each header's name":
    'debe ser un objeto que dé un texto o null para el nombre de cada cabecera',
  'it is a tombstone': 'es una marca de borrado',
  'the condition on <place> excludes it': 'lo excluye la condición sobre <place>',
  'is <value>, which is not in its map': 'vale <value>, que no está en su tabla de equivalencias',

  '<+part> is not valid UTF-8. <+cure>': '<part> no es UTF-8 válido. <cure>',
  'The body': 'El contenido',
  'The header <+name>': 'La cabecera <name>',
  'The <+part>': 'La parte «<part>»',
  'the value': 'el valor',
  'It looks gzipped: inflate it, or send it over HTTP with Content-Encoding: gzip.':
    'Parece comprimido con gzip: descomprímelo o envíalo por HTTP con Content-Encoding: gzip.',
  'Save or send it in that encoding.': 'Hay que guardarlo o enviarlo con esa codificación.',
  'The body is not valid JSON: <+cause>.': 'El contenido no es JSON válido: <cause>.',
  'it is empty': 'está vacío',
  'The value is not JSON: it looks like Avro or Protobuf, written with schema <id> of a schema registry. Aviso reads Avro from Kafka once AVISO_SCHEMA_REGISTRY_URL is set. Anything else must be sent as JSON.':
    'El valor no es JSON: parece Avro o Protobuf, escrito con el esquema <id> de un registro de esquemas. Aviso lee Avro de Kafka si se define AVISO_SCHEMA_REGISTRY_URL. Todo lo demás debe enviarse como JSON.',

  'must be one JSON object: a list of events goes to POST /v1/events/batch':
    'debe ser un solo objeto JSON: una lista de eventos se envía a POST /v1/events/batch',
  'must be a JSON object such as {"events": […]}': 'debe ser un objeto JSON como {"events": […]}',
  'must be a list of events': 'debe ser una lista de eventos',
  'must hold at most <max> events, and holds <count>': 'debe tener como máximo <max> eventos y tiene <count>',
  '1 to 68 letters, digits, _ or -; any other id can go in idempotency_key':
    'un texto de 1 a 68 letras, dígitos, _ o -; cualquier otro id puede ir en idempotency_key',
  '<+fault>, and is []. PHP writes an empty array so: give it (object) [] to get {}':
    '<fault>, y es []. PHP escribe así un arreglo vacío: usa (object) [] para obtener {}',
  '<+fault>, and looks like one in base64, as serializers write a field of bytes: send the JSON itself':
    '<fault>, y parece uno en base64, que es como se serializa un campo de bytes: envía el JSON tal cual',
  '<+fault> or a string that holds one, and this string does not':
    '<fault> o un texto que contenga uno, y este texto no lo contiene',
  'differs from the Idempotency-Key header: send one':
    'no coincide con la cabecera Idempotency-Key: envía solo uno de los dos',
  'was already used for an event with another type, subject or data':
    'ya se usó para un evento con otro tipo, documento o datos',
  'was already used with "deliver": false, and that event is never sent: use a new one to send it':
    'ya se usó con "deliver": false, y ese evento nunca se envía: usa otro valor para enviarlo',
  'cannot be checked against its schema: <+cause>': 'no se puede comprobar con su esquema: <cause>',
  'cannot be checked against its schema: the check takes too much memory':
    'no se puede comprobar con su esquema: hace falta demasiada memoria',
};
