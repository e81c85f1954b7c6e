// The image of the container that holds a group's network. It is made here, so that no node needs a registry for it.
import { Readable } from 'node:stream';
import type { Engine } from '../docker/engine.js';
import { hasImage } from '../docker/images.js';

const [REPOSITORY, TAG] = ['drover-idle', '1'];
export const IDLE_PROGRAM = 'idle';

/** By `uname -m`: the ELF number of the machine, and a loop around a system call that sleeps until a signal comes. */
const PROGRAMS = new Map([
  // mov eax, 34 (pause); syscall; jmp back
  ['x86_64', { machine: 62, code: 'b822000000 0f05 ebf7' }],
  // mov x0..x3, #0; mov x8, #73 (ppoll); svc #0; b back
  ['aarch64', { machine: 183, code: '000080d2 010080d2 020080d2 030080d2 280980d2 010000d4 faffff17' }],
]);

const LOAD_ADDRESS = 0x40_0000;
const [FILE_HEADER_BYTES, SEGMENT_HEADER_BYTES] = [64, 56];
const TAR_BLOCK_BYTES = 512;

export const canIdleOn = (architecture: string): boolean => PROGRAMS.has(architecture);

/** Each field is its width in bytes and its value. */
function littleEndian(...fields: (readonly [number, number])[]): Buffer {
  return Buffer.concat(
    fields.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}

/** A static 64-bit executable with one segment. */
export function idleProgram(architecture: string): Buffer {
  const program = PROGRAMS.get(architecture);
  if (!program) throw new Error(`a network with mode = "bridge" for containers is not supported on ${architecture}`);
  const code = Buffer.from(program.code.replaceAll(' ', ''), 'hex');
  const codeOffset = FILE_HEADER_BYTES + SEGMENT_HEADER_BYTES;
  const size = codeOffset + code.length;
  // prettier-ignore
  return Buffer.concat([
    Buffer.from('\x7fELF\x02\x01\x01'.padEnd(16, '\0'), 'latin1'),
    // Executable, machine, version, entry, where the segments and the sections are, flags
    littleEndian([2, 2], [2, program.machine], [4, 1], [8, LOAD_ADDRESS + codeOffset], [8, FILE_HEADER_BYTES], [8, 0], [4, 0]),
    // The headers' sizes, one segment, no sections
    littleEndian([2, FILE_HEADER_BYTES], [2, SEGMENT_HEADER_BYTES], [2, 1], [6, 0]),
    // Load, to read and execute, the whole file at this address, aligned to the largest page
    littleEndian([4, 1], [4, 5], [8, 0], [8, LOAD_ADDRESS], [8, LOAD_ADDRESS], [8, size], [8, size], [8, 0x1_0000]),
    code,
  ]);
}

/** A tar archive of one executable that is smaller than a block. */
function archiveOf(name: string, content: Buffer): Buffer {
  const archive = Buffer.alloc(4 * TAR_BLOCK_BYTES);
  const octal = (value: number, width: number): string => `${value.toString(8).padStart(width - 1, '0')}\0`;
  const fields = [
    octal(0o555, 8),
    octal(0, 8),
    octal(0, 8),
    octal(content.length, 12),
    octal(0, 12),
    ' '.repeat(8),
    '0',
  ];
  archive.write(name.padEnd(100, '\0') + fields.join(''));
  const checksum = archive.reduce((sum, byte) => sum + byte, 0);
  archive.write(octal(checksum, 7), 148);
  content.copy(archive, TAR_BLOCK_BYTES);
  return archive;
}

let importing: Promise<unknown> = Promise.resolve();

/** Returns its name. One at a time, since each import makes another image. */
export function obtainIdleImage(engine: Engine, architecture: string): Promise<string> {
  const obtain = async (): Promise<string> => {
    const name = `${REPOSITORY}:${TAG}`;
    if (await hasImage(engine, name)) return name;
    const body = Readable.from([archiveOf(IDLE_PROGRAM, idleProgram(architecture))]);
    await engine.runWithProgress('/images/create', { query: { fromSrc: '-', repo: REPOSITORY, tag: TAG }, body });
    return name;
  };
  const obtained = importing.then(obtain, obtain);
  importing = obtained;
  return obtained;
}
