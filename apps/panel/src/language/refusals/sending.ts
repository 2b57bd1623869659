/** What an endpoint is sent, and when: its template, its retries and what counts as delivered. */
export const SENDING = {
  'must have at most <max> placeholders': 'debe tener como máximo <max> marcadores',
  'must be the text of the message when chat is set, such as "{{type}}: {{data.total}}"':
    'para Slack o Teams debe ser el texto del mensaje, como "{{type}}: {{data.total}}"',
  'must not be empty; null gives the default text':
    'no puede tener solo espacios; bórralos para usar el texto predeterminado',
  'must be a JSON object or array, such as {"total": "{{data.total}}"}; a text needs chat to be set':
    'debe ser un objeto o una lista JSON, como {"total": "{{data.total}}"}; un texto solo sirve para Slack o Teams',
  ' at <place>': ' en <place>',
  'has a number<?at> that is too large to be kept exactly; write it as a string':
    'tiene<at> un número demasiado grande para conservarlo con exactitud; escríbelo como texto',
  'has a key<?at> with a NUL or half of a surrogate pair':
    'tiene<at> una clave con un carácter nulo (NUL) o incompleto',
  'has the key "<key>"<?at>, but only a value can hold a placeholder':
    'tiene la clave "<key>"<at>, pero solo un valor puede llevar un marcador',
  'has a NUL or half of a surrogate pair<?at>': 'tiene un carácter nulo (NUL) o incompleto<at>',
  'has a "{{"<?at> that no "}}" closes': 'tiene<at> un "{{" sin su "}}" de cierre',
  'has a placeholder<?at> of over <max> characters': 'tiene<at> un marcador de más de <max> caracteres',
  'has {{<name>}}<?at>, which <+fault>': 'tiene {{<name>}}<at>, que <fault>',
  'is not a path such as {{data.items.0.code}}; a template has no expressions':
    'no es una ruta como {{data.items.0.code}}; una plantilla no admite expresiones',
  'would give each attempt another body': 'daría un cuerpo distinto a cada intento',
  'is not a placeholder; did you mean {{<name>}}?': 'no es un marcador; ¿quisiste decir {{<name>}}?',
  'must write {{<name>}} at most <max> times, counting each placeholder that contains it':
    'puede usar {{<name>}} como máximo <max> veces, contando cada marcador que lo contiene',
  'has no sample in the catalogue; give data as well': 'ese tipo de evento no tiene ejemplo en el catálogo',

  'must be a list of waits, such as ["2s", "1m", "6h"]': 'debe ser una lista de esperas, como 2s, 1m, 6h',
  'must have at most <max> waits': 'se admiten como máximo <max> esperas',
  'must hold waits with a unit, such as "2s", "1m" or "6h"; the one at index <index> is not':
    'cada espera necesita su unidad, como 2s, 1m o 6h; revisa la n.º <index>',
  'must hold waits from 1s to 24h; the one at index <index> is not':
    'cada espera debe durar de 1s a 24h; revisa la n.º <index>',
  'must be a list of HTTP statuses from 200 to 599, such as [302]':
    'debe ser una lista de códigos HTTP de 200 a 599, como 302',
  'must have at most <max> statuses': 'se admiten como máximo <max> códigos',
};
