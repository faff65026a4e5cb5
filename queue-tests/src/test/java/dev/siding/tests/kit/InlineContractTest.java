package dev.siding.tests.kit;

import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.PRIORITIES;
import static dev.siding.test.QueueContract.Feature.RETRIES;

import java.util.EnumSet;

class InlineContractTest extends BackendContract {
  InlineContractTest() {
    super("inline", EnumSet.complementOf(EnumSet.of(PRIORITIES, DELAYS, RETRIES, PAUSE, LIMITS)));
  }
}
