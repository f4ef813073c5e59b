import * as Layer from 'effect/Layer'
import { Leases } from '../storage/leases.ts'
import { RecordDirectories } from '../storage/record-directory.ts'
import * as Delivery from './delivery.ts'

export const layer = Delivery.layer.pipe(Layer.provideMerge(Leases.layer), Layer.provideMerge(RecordDirectories.layer))
