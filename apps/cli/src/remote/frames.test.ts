import { expect, test } from '@jest/globals';
import { FrameSplitter } from './frames.js';

test('objects are told apart wherever the stream is cut, whatever their strings hold', () => {
  const frames = [{}, { File: 'é}{"\\', Events: [{ a: {} }] }, { Data: '\\' }];
  const bytes = Buffer.from(`${JSON.stringify(frames[0])}\n${JSON.stringify(frames[1])}${JSON.stringify(frames[2])}`);
  for (let cut = 0; cut <= bytes.length; cut++) {
    const splitter = new FrameSplitter();
    const texts = [...splitter.take(bytes.subarray(0, cut)), ...splitter.take(bytes.subarray(cut))];
    expect(texts.map((text) => JSON.parse(text))).toEqual(frames);
  }
});
