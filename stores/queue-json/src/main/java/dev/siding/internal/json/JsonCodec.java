package dev.siding.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Unreadable;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Jobs as JSON. Each is read back and compared at its push, so none is stored that would change.
 */
public final class JsonCodec implements Codec {
  /** Lets TestQueue find this codec. */
  public static final class Factory implements Codec.Factory {
    @Override
    public Codec create(Settings settings) {
      return new JsonCodec(settings);
    }
  }

  private static final String ADVICE =
      " Give the job plain values such as ids, text, numbers, times, enums, records and collections"
          + " of them, and get services from JobContext.";

  /** Meta is read with each row, so this keeps a transaction of many rows small. */
  private static final int MAX_META = 16 << 10;

  private final JobClasses classes;
  private final int maxPayload;

  public JsonCodec(Settings settings) {
    classes = new JobClasses(settings.find(Setting.ALIASES).orElse(Map.of()));
    maxPayload = settings.find(Setting.MAX_PAYLOAD).orElse(1 << 20);
  }

  @Override
  public JobSpec encode(Job job, JobOptions options) {
    // An enum's constant with a body has an anonymous class.
    Class<?> type = job instanceof Enum<?> constant ? constant.getDeclaringClass() : job.getClass();
    classes.checkStorable(type);
    LimitedOutput out = new LimitedOutput(maxPayload - checkedSize(type, options.meta()));
    boolean wrapped = false;
    try {
      SimpleRecord simple = SimpleRecord.OF.get(type).orElse(null);
      wrapped = simple == null && SecretMarks.hasUnmarkedSecret(job);
      Mapper.JOBS.writeValue(out, job);
      String json = out.toString(UTF_8);
      Object rebuilt = simple == null ? null : simple.rebuild(job);
      RoundTripCheck.check(job, rebuilt != null ? rebuilt : Mapper.JOBS.readValue(json, type));
      return new JobSpec(type.getName(), wrapped ? SecretFields.wrap(json) : json, options);
    } catch (RoundTripCheck.Difference difference) {
      throw refusal(type, difference.getMessage(), null);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      if (Throwables.getRootCause(e) instanceof TooLarge) {
        throw refusal(
            type,
            "with its meta it is over the "
                + maxPayload
                + " bytes of siding.max-payload. Store the data elsewhere, and give the job its"
                + " id.",
            null);
      }
      if (!type.getModule().isOpen(type.getPackageName(), Mapper.JOBS.getClass().getModule())) {
        throw refusal(
            type,
            "its package is closed. Add `opens "
                + type.getPackageName()
                + ";` to module-info.java.",
            e);
      }
      String written = out.toString(UTF_8);
      Optional<String> secret =
          SecretFields.failedIn(e, wrapped ? SecretFields.wrap(written) : written);
      if (secret.isPresent()) {
        // Jackson's own message may quote the value.
        throw refusal(
            type,
            "its secret field "
                + Text.printable(secret.get())
                + " would not come back."
                + advice(e),
            null);
      }
      if (e instanceof InvalidDefinitionException unsupported && unsupported.getPath().isEmpty()) {
        RoundTripCheck.FIELDS.get(type).stream()
            .filter(JsonCodec::hasUnsupportedType)
            .findFirst()
            .ifPresent(field -> unsupported.prependPath(type, field.getName()));
      }
      throw refusal(type, explain(e) + advice(e), e);
    }
  }

  private static String advice(Throwable error) {
    // For an older JVM, Kotlin's compiler does not write down a sealed class's subclasses.
    return error instanceof InvalidDefinitionException unsupported
            && unsupported.getType() != null
            && unsupported.getType().isAbstract()
            && KotlinClasses.isKotlin(unsupported.getType().getRawClass())
        ? " Make that type sealed, and compile Kotlin with a jvmTarget of 17 or later."
        : ADVICE;
  }

  /** Jackson rejects some types before it reads a value, and so names no field. */
  private static boolean hasUnsupportedType(Field field) {
    try {
      Mapper.JOBS.readValue("null", Mapper.JOBS.constructType(field.getGenericType()));
      return false;
    } catch (JsonProcessingException e) {
      return e instanceof InvalidDefinitionException;
    }
  }

  private static long checkedSize(Class<?> type, Map<String, String> meta) {
    long size = 0;
    for (Map.Entry<String, String> entry : meta.entrySet()) {
      size += sizeOf(entry);
    }
    if (size > MAX_META) {
      String largest =
          Collections.max(meta.entrySet(), Comparator.comparingLong(JsonCodec::sizeOf)).getKey();
      throw refusal(
          type,
          "its meta has %s bytes, and may have %s. The largest entry is \"%s\". Put such data in a field of the job."
              .formatted(size, MAX_META, Text.printable(largest)),
          null);
    }
    return size;
  }

  private static long sizeOf(Map.Entry<String, String> entry) {
    return (long) entry.getKey().getBytes(UTF_8).length + entry.getValue().getBytes(UTF_8).length;
  }

  private static PushException refusal(
      Class<?> type, @Nullable String why, @Nullable Throwable cause) {
    return new PushException(type.getName() + " cannot be stored: " + why, 0, cause);
  }

  @Override
  public String describe(JobSpec spec) {
    return SecretFields.mask((String) spec.payload);
  }

  @Override
  public Job decode(JobSpec spec) {
    String type = Text.printable(spec.type);
    try {
      Optional<Class<?>> found = classes.find(spec.type);
      if (found.isEmpty()) {
        return new Unreadable(
            type, true, new QueueException("This process has no class " + type + "."));
      }
      if (!Job.class.isAssignableFrom(found.get())) {
        return unreadable(type, "that class is not a Job.", null);
      }
      if (spec.defect != null) {
        return unreadable(type, spec.defect, null);
      }
      return (Job)
          requireNonNull(
              Mapper.JOBS.readValue(SecretFields.unwrap((String) spec.payload), found.get()),
              "its JSON is null");
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      // Jackson's own message would quote the value.
      return SecretFields.failedIn(e, (String) spec.payload)
          .map(
              field ->
                  unreadable(
                      type,
                      "its secret field " + Text.printable(field) + " does not fit the class.",
                      null))
          .orElseGet(() -> unreadable(type, explain(e), e));
    }
  }

  private static Job unreadable(String type, String why, @Nullable Throwable cause) {
    return new Unreadable(
        type,
        false,
        new QueueException(
            "The stored "
                + type
                + " cannot be read: "
                + why
                + " Its JSON is kept, so it can be retried once that is mended.",
            cause));
  }

  private static String explain(Throwable error) {
    String why =
        Throwables.getRootCause(error) instanceof StreamConstraintsException tooDeep
                && Text.message(tooDeep).contains("depth")
            ? "it refers to itself, or is nested over " + Mapper.MAX_DEPTH + " deep"
            : error instanceof JsonProcessingException json
                ? Text.printable(String.valueOf(json.getOriginalMessage()))
                : Text.describe(error);
    if (!(error instanceof JsonMappingException mapping) || mapping.getPath().isEmpty()) {
      return why + ".";
    }
    StringBuilder path = new StringBuilder();
    for (JsonMappingException.Reference step : Iterables.limit(mapping.getPath(), 6)) {
      path.append(
          step.getFieldName() != null ? "." + step.getFieldName() : "[" + step.getIndex() + "]");
    }
    return "in the field "
        + Text.printable(CharMatcher.is('.').trimLeadingFrom(path))
        + ", "
        + why
        + ".";
  }

  private static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Refuses a huge job without first writing all of it. */
  private static final class LimitedOutput extends ByteArrayOutputStream {
    private final long limit;

    LimitedOutput(long limit) {
      super(256);
      this.limit = limit;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      if (count + (long) length > limit) {
        throw new TooLarge();
      }
      super.write(bytes, offset, length);
    }
  }
}
