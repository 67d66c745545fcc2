// The model that Sightline offers for search by meaning.
import type { Reading } from './model-folder.ts';

export interface HubModel {
  label: string;
  repository: string;
  /** A commit, so that the checksums stay true. */
  revision: string;
  files: { name: string; bytes: number; sha256: string }[];
  /** What the files do not say of how the model is used. */
  reading: Partial<Reading>;
}

export const defaultModel: HubModel = {
  label: 'all-MiniLM-L6-v2',
  repository: 'Xenova/all-MiniLM-L6-v2',
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  files: [
    {
      name: 'tokenizer.json',
      bytes: 711_661,
      sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    },
    {
      name: 'tokenizer_config.json',
      bytes: 366,
      sha256: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    },
    {
      name: 'onnx/model_quantized.onnx',
      bytes: 22_972_370,
      sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    },
  ],
  reading: { pooling: 'mean', mostTokens: 256 },
};
