/** How Aviso makes itself known to a receiver: headers, secrets, OAuth2 and certificates. */
export const ACCESS = {
  'must be an object of names and values, such as {"Authorization": "Bearer …"}':
    'cada cabecera debe tener nombre y valor, como Authorization: Bearer …',
  'must have at most <max> headers': 'se admiten como máximo <max> cabeceras',
  'must have names such as "X-Api-Key", with no spaces, colons or accents':
    'los nombres deben ser como "X-Api-Key", sin espacios, dos puntos ni tildes',
  'must give "<name>" a string': 'el valor de "<name>" debe ser un texto',
  'must be at most <max> KiB in all': 'el total no puede superar los <max> KiB',
  'must give "<name>" printable ASCII, with no line breaks':
    'el valor de "<name>" debe ser ASCII imprimible, sin tildes, eñes ni saltos de línea',
  'may set "<name>" only to "application/json; charset=utf-8", because Aviso controls the body':
    '"<name>" solo puede valer "application/json; charset=utf-8", porque Aviso controla el cuerpo',
  'must not set "<name>", which Aviso controls': 'no se puede definir "<name>", porque la controla Aviso',
  'must not set "<name>" twice; names are the same in any letter case':
    '"<name>" aparece dos veces; los nombres no distinguen mayúsculas de minúsculas',
  'must not set "<name>", which the <profile> profile sends':
    'no se puede definir "<name>", porque ya la envía el formato <profile>',
  'must not set "<name>", which carries the token of "oauth2"':
    'no se puede definir "<name>", porque lleva el token de OAuth2',
  'must give "<name>" its real value, not the mask': 'escribe el valor real de "<name>", no los asteriscos',
  'must give "client_secret" its real value, not the mask<?occasion>':
    'hay que volver a escribir el secreto de cliente<occasion>',
  ', when "token_url" changes': ' cuando cambia la URL del token',
  'must be given with their real values, or as null, when <+what> changes':
    'cuando cambia <what>, hay que volver a escribir los valores reales o quitarlos',
  'the URL': 'la URL',
  'has a field "token_url" that <+fault>': 'la URL del token <fault>',

  'must be hmac in the <profile> profile': 'debe ser HMAC en el formato <profile>',
  '<+fault> in the <profile> profile': '<fault> en el formato <profile>',
  'must start with "<prefix>" when signing is <signing>':
    'debe empezar con "<prefix>" cuando la firma es <signing>',
  'must be "<prefix>" followed by base64': 'debe ser "<prefix>" seguido de base64',
  'must be "<prefix>" followed by base64 of 32 or 64 bytes':
    'debe ser "<prefix>" seguido de 32 o 64 bytes en base64',
  'must end with the public key that fits its first 32 bytes':
    'debe terminar con la clave pública que corresponde a sus primeros 32 bytes',
  'must be a private key ("<prefix>"), since a public key cannot sign':
    'debe ser una clave privada ("<prefix>"), porque una pública no puede firmar',
  'must be 0 in the <profile> profile, whose receivers read only one signature':
    'debe ser de inmediato en el formato <profile>, cuyos receptores solo leen una firma',
  'The <profile> profile shows a secret only once. Roll it to get a new one.':
    'El formato <profile> muestra el secreto una sola vez. Reemplázalo para obtener uno nuevo.',

  'must hold a certificate in PEM, from "-----BEGIN CERTIFICATE-----" to its end line<?instead>':
    'debe contener un certificado en PEM, desde "-----BEGIN CERTIFICATE-----" hasta su línea final<instead>',
  ', but holds a <label>': ', pero contiene un bloque <label>',
  'holds a certificate that cannot be read; it may have been cut or altered':
    'contiene un certificado ilegible; puede estar cortado o alterado',
  'must hold only certificates, but holds a private key':
    'solo debe contener certificados, pero contiene una clave privada',
  'holds the certificate "<subject>"': 'contiene el certificado "<subject>"',
  '<+certificate>, which expired at <time>': '<certificate>, que venció el <time>',
  '<+certificate>, which is not valid until <time>': '<certificate>, que no es válido hasta el <time>',
  'must have "certificate" and "key", since the endpoint has no certificate with that fingerprint':
    'indica el certificado y su clave privada, porque el endpoint ya no tiene guardado ese certificado',
  'has a field "certificate" that <+fault>': 'el campo «Certificado» <fault>',
  'has a field "key" that <+fault>': 'el campo «Clave privada» <fault>',
  'must have a chain of at most <max> certificates': 'la cadena debe tener como máximo <max> certificados',
  'has a key that does not fit the certificate "<subject>"':
    'la clave privada no corresponde al certificado "<subject>"',
  'must hold a private key in PEM, from "-----BEGIN PRIVATE KEY-----" to its end line':
    'debe contener una clave privada en PEM, desde "-----BEGIN PRIVATE KEY-----" hasta su línea final',
  'is encrypted with a passphrase; remove that with "openssl pkey -in key.pem -out plain.pem"':
    'tiene una clave cifrada con contraseña; quítasela con "openssl pkey -in key.pem -out plain.pem"',
  'has <bits> bits, and TLS needs at least <min>':
    'tiene una clave de <bits> bits, y TLS necesita al menos <min>',
  'holds a key that cannot be read; it may have been cut or altered':
    'contiene una clave ilegible; puede estar cortada o alterada',
};
