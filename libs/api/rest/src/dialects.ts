import { Refusal } from '@aviso/contracts';
import { applyDecorators, type CanActivate, type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';

const DIALECT = Symbol('dialect');
const TAG = /^(.+) dialect$/;

/** Marks a controller whose routes copy another API, and exist only while the profile of that name is on offer. */
export function Dialect(profile: string): ClassDecorator {
  return applyDecorators(SetMetadata(DIALECT, profile), ApiTags(`${profile} dialect`));
}

/** The profile whose dialect a tag of the API's description stands for, if any. */
export function dialectOfTag(tag: string): string | undefined {
  return TAG.exec(tag)?.[1];
}

/** Answers for a dialect that is not on offer as for a route that does not exist. So it runs before any key is checked. */
export class DialectGuard implements CanActivate {
  constructor(private readonly offered: readonly string[]) {}

  canActivate(context: ExecutionContext): boolean {
    const profile = Reflect.getMetadata(DIALECT, context.getClass()) as string | undefined;
    if (profile && !this.offered.includes(profile)) throw Refusal.notFound('route');
    return true;
  }
}
