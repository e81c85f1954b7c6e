import { Module } from '@nestjs/common';
import { OPTIONS } from '../options.js';
import { KeyHolders } from './key-holders.js';
import { KeyringController } from './keyring.controller.js';
import { Keyring, keyringOf } from './keyring.js';
import { Rotation } from './rotation.js';
import { VariableWrites } from './variable-writes.js';
import { VariablesController } from './variables.controller.js';

@Module({
  controllers: [KeyringController, VariablesController],
  providers: [{ provide: Keyring, inject: [OPTIONS], useFactory: keyringOf }, KeyHolders, Rotation, VariableWrites],
})
export class VariablesModule {}
