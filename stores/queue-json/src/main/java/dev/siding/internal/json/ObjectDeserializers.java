package dev.siding.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.siding.internal.support.Classes;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes an object from its stored fields, and never leaves one at zero because it was not stored.
 */
final class ObjectDeserializers extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1;
  private static final ImmutableSet<Class<?>> OPTIONALS =
      ImmutableSet.of(
          Optional.class, OptionalInt.class, OptionalLong.class, java.util.OptionalDouble.class);

  @Override
  public BeanDeserializerBuilder updateBuilder(
      DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
    ValueInstantiator own = builder.getValueInstantiator();
    Class<?> type = bean.getBeanClass();
    Optional<Field> singleton = KotlinClasses.singleton(type);
    if (singleton.isPresent()) {
      // The whole process shares it, so no row may set its fields.
      ImmutableList.copyOf(builder.getProperties())
          .forEach(property -> builder.removeProperty(property.getFullName()));
      builder.setValueInstantiator(new Instantiator(type, () -> singleton.get().get(null)));
    } else if (!type.isRecord()
        && !bean.getType().isAbstract()
        && !Classes.isJdk(type)
        && !own.canCreateUsingDefault()
        && !own.canCreateFromObjectWith()
        && !own.canCreateUsingDelegate()
        && bean.findJsonValueAccessor() == null) {
      builder.setValueInstantiator(
          new Instantiator(type, serializationConstructor(type)::newInstance));
    }
    return builder;
  }

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> deserializer) {
    if (!(deserializer instanceof BeanDeserializer fields)
        || fields.getValueInstantiator().canCreateUsingDelegate()) {
      return deserializer;
    }
    ImmutableList.Builder<ExpectedField> expected = ImmutableList.builder();
    for (SettableBeanProperty property : ImmutableList.copyOf(fields.properties())) {
      if (property.getMember() != null
          && config.getAnnotationIntrospector().findUnwrappingNameTransformer(property.getMember())
              != null) {
        // Its own fields are stored in its place, and are looked for when it is made.
        continue;
      }
      Set<String> names = new HashSet<>(Set.of(property.getName()));
      property.findAliases(config).stream().map(PropertyName::getSimpleName).forEach(names::add);
      expected.add(
          new ExpectedField(
              property.getName(), names, OPTIONALS.contains(property.getType().getRawClass())));
    }
    return new FieldCheckingDeserializer(deserializer, expected.build());
  }

  private record ExpectedField(String name, Set<String> names, boolean optional) {
    ExpectedField renamed(NameTransformer prefix) {
      return new ExpectedField(
          prefix.transform(name),
          names.stream().map(prefix::transform).collect(Collectors.toSet()),
          optional);
    }
  }

  /** Checks that the JSON has every field before the object is made. */
  @SuppressWarnings("serial") // Never serialised.
  private static final class FieldCheckingDeserializer extends DelegatingDeserializer {
    private final ImmutableList<ExpectedField> expected;

    FieldCheckingDeserializer(JsonDeserializer<?> delegate, ImmutableList<ExpectedField> expected) {
      super(delegate);
      this.expected = expected;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
      return new FieldCheckingDeserializer(delegate, expected);
    }

    @Override
    public JsonDeserializer<Object> unwrappingDeserializer(NameTransformer prefix) {
      return new FieldCheckingDeserializer(
          _delegatee.unwrappingDeserializer(prefix),
          expected.stream()
              .map(field -> field.renamed(prefix))
              .collect(ImmutableList.toImmutableList()));
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      // After a type's name has been read, the parser is already inside the object.
      JsonToken token =
          parser.isExpectedStartObjectToken() ? parser.nextToken() : parser.currentToken();
      if (token != JsonToken.FIELD_NAME && token != JsonToken.END_OBJECT) {
        return super.deserialize(parser, context);
      }
      List<ExpectedField> missing = new ArrayList<>(expected);
      try (TokenBuffer copy = context.bufferForInputBuffering(parser)) {
        copy.writeStartObject();
        for (; token == JsonToken.FIELD_NAME; token = parser.nextToken()) {
          String name = parser.currentName();
          missing.removeIf(field -> field.names().contains(name));
          try {
            copy.copyCurrentStructure(parser);
          } catch (JsonProcessingException e) {
            throw JsonMappingException.wrapWithPath(e, handledType(), name);
          }
        }
        for (ExpectedField field : missing) {
          if (!field.optional()) {
            context.reportInputMismatch(
                handledType(),
                "the field %s of %s is not in the JSON. A field that is added while such jobs wait"
                    + " must be an Optional",
                field.name(),
                handledType().getSimpleName());
          }
          copy.writeNullField(field.name());
        }
        copy.writeEndObject();
        return super.deserialize(copy.asParserOnFirstToken(), context);
      }
    }
  }

  /**
   * Makes a class that lacks a constructor for Jackson without running any, as the JDK's own tools
   * do.
   */
  private static Constructor<?> serializationConstructor(Class<?> type) {
    try {
      Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
      return (Constructor<?>)
          factory
              .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
              .invoke(
                  factory.getMethod("getReflectionFactory").invoke(null),
                  type,
                  Object.class.getConstructor());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          type.getName()
              + " needs a constructor with no arguments, or the JDK's module jdk.unsupported",
          e);
    }
  }

  private interface ObjectFactory {
    Object create() throws ReflectiveOperationException;
  }

  @SuppressWarnings("serial") // Never serialised.
  private static final class Instantiator extends ValueInstantiator.Base {
    private final ObjectFactory factory;

    Instantiator(Class<?> type, ObjectFactory factory) {
      super(type);
      this.factory = factory;
    }

    @Override
    public boolean canCreateUsingDefault() {
      return true;
    }

    @Override
    public Object createUsingDefault(DeserializationContext context) throws IOException {
      try {
        return factory.create();
      } catch (ReflectiveOperationException e) {
        return context.handleInstantiationProblem(getValueClass(), null, e);
      }
    }
  }
}
