package dev.siding.admin;

import java.time.Instant;
import java.util.Optional;

/**
 * A recurring job.
 *
 * @param name the schedule's name
 * @param type the name of its job's class
 * @param definition when it fires
 * @param next its next tick
 * @param lastRun when it last pushed a job
 * @param lastJob that job's id
 * @param overdue whether its tick is long past, which means that no living worker declares it
 */
public record ScheduleInfo(
    String name,
    String type,
    String definition,
    Instant next,
    Optional<Instant> lastRun,
    Optional<String> lastJob,
    boolean overdue) {}
