import { VERSION } from '@aviso/profiles';
import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';

/** Describes this process's routes. The document is made at its first request, so a start does not wait for it. */
export function serveApiDocs(app: INestApplication): void {
  const head = new DocumentBuilder()
    .setTitle('Aviso')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', bearerFormat: 'key' })
    .build();
  SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, head), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Aviso API',
    // Swagger UI would otherwise send the document's address to a validator on the internet.
    swaggerOptions: { validatorUrl: null },
  });
}
