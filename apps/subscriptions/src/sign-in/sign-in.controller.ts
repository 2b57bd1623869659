import { type Caller, CurrentCaller, Public, Requires } from '@aviso/access';
import { Body, Controller, Header, HttpCode, Post, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { BeginSignIn, type BegunSignIn, type FinishedSignIn, FinishSignIn } from './shapes';
import { StaffSignIn } from './sign-in';
import { StaffSessions } from './staff-sessions';

/** Only the panel and the issuer call these routes, so they are no part of the API's description. */
@ApiExcludeController()
@Controller('panel')
export class SignInController {
  constructor(
    private readonly signIn: StaffSignIn,
    private readonly sessions: StaffSessions,
  ) {}

  @Post('sign-in/begin')
  @Public()
  @HttpCode(200)
  begin(@Body() body: BeginSignIn, @Req() { protocol, host }: FastifyRequest): Promise<BegunSignIn> {
    return this.signIn.begin(`${protocol}://${host}`, body.another_account ?? false);
  }

  @Post('sign-in/finish')
  @Public()
  @Header('Cache-Control', 'no-store')
  finish(@Body() body: FinishSignIn): Promise<FinishedSignIn> {
    return this.signIn.finish(body);
  }

  @Post('sign-out')
  @Requires('staff')
  @HttpCode(204)
  signOut(@CurrentCaller() caller: Caller): Promise<void> {
    return this.sessions.signOut(caller);
  }

  @Post('back-channel-logout')
  @Public()
  @HttpCode(200)
  followLogout(@Body() form: Buffer): Promise<void> {
    return this.signIn.followLogout(form);
  }
}
