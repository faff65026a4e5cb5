package dev.siding.stores

import com.fasterxml.jackson.annotation.JsonAlias
import dev.siding.Job
import dev.siding.JobOptions
import dev.siding.PushException
import dev.siding.Secret
import dev.siding.internal.config.SettingsSources
import dev.siding.internal.support.Text
import dev.siding.internal.json.JsonCodec
import dev.siding.internal.store.JobSpec
import dev.siding.internal.store.Unreadable
import java.util.Optional
import java.util.Properties
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatExceptionOfType
import org.junit.jupiter.api.Test

class KotlinJobsTest {
  interface Idle : Job {
    override fun run() {}
  }

  private val codec = JsonCodec(SettingsSources.only(Properties()))

  private fun store(job: Job) = codec.encode(job, JobOptions.defaults())

  private inline fun <reified T : Job> andBack(job: T) = codec.decode(store(job)) as T

  private inline fun <reified T : Job> read(json: String) =
    codec.decode(JobSpec(T::class.java.name, json, JobOptions.defaults()))

  private fun assertComesBack(vararg jobs: Job) =
    jobs.forEach { assertThat(andBack(it)).isEqualTo(it) }

  private fun assertRefused(job: Job, vararg words: String) {
    assertThatExceptionOfType(PushException::class.java)
      .isThrownBy { store(job) }
      .withMessageContainingAll(*words)
  }

  data class Mail(val to: String, val copy: String? = "boss", val isUrgent: Boolean = false) : Idle

  data class Defaults(val tries: Int? = 3, private val xRay: String = "x") : Idle

  data class One(val text: String) : Idle

  @Test
  fun `nulls and defaults come back as they were pushed`() =
    assertComesBack(Mail("ann"), Mail("ann", null, true), Defaults(), Defaults(null, ""), One("a"))

  data class Many(val list: List<Long?>, val set: Set<One>, val map: Map<Int, List<String>>) : Idle

  data class Tuples(val pair: Pair<String, Long>, val triples: List<Triple<Int, One, Char>>) : Idle

  @Test
  fun `collections and tuples come back`() =
    assertComesBack(
      Many(emptyList(), emptySet(), emptyMap()),
      Many(listOf(1), setOf(One("a")), mapOf(1 to listOf())),
      Many(listOf(1, null), setOf(One("b"), One("a")), mapOf(2 to listOf("a"), 1 to listOf("b"))),
      Many(buildList { add(1) }, buildSet { add(One("a")) }, buildMap { put(1, mutableListOf()) }),
      Tuples("a" to 1, listOf(Triple(1, One("b"), 'c'))),
    )

  @JvmInline value class Id(val number: Long)

  data class Ids(val one: Id, val maybe: Id?, val all: List<Id>, val size: UInt, val wait: Duration) :
    Idle

  data class ById(val names: Map<Id, String>) : Idle

  @Test
  fun `value classes come back, but are no map keys`() {
    assertComesBack(
      Ids(Id(1), Id(2), listOf(Id(3)), UInt.MAX_VALUE, 5.seconds),
      Ids(Id(1), null, listOf(), 0u, Duration.INFINITE),
    )
    assertRefused(ById(mapOf(Id(1) to "ann")), "names")
  }

  enum class Period {
    MONTH,
    YEAR,
  }

  sealed class Plan(val seats: Int) {
    object Free : Plan(1)

    data object Trial : Plan(5)

    data class Paid(val period: Period) : Plan(50)
  }

  data class Bill(val plan: Plan, val earlier: List<Plan>) : Idle

  @Test
  fun `enums and sealed classes come back`() =
    assertComesBack(Bill(Plan.Free, listOf(Plan.Trial, Plan.Paid(Period.YEAR), Plan.Free)))

  abstract class Shape

  class Dot : Shape()

  data class Draw(val shape: Shape) : Idle

  @Test
  fun `a class that the JVM does not see as sealed is refused with what to do`() =
    assertRefused(Draw(Dot()), "shape", "sealed", "jvmTarget")

  @Test
  fun `a stored row does not change an object`() {
    val job = read<Bill>("""{"plan":{"@type":"Free","seats":9},"earlier":[]}""") as Bill

    assertThat(job.plan.seats).isEqualTo(1)
  }

  object Sweep : Idle

  private data object Prune : Idle

  class Reports {
    companion object Nightly : Idle
  }

  @Test
  fun `an object stays the only one of its class`() {
    for (job in listOf<Job>(Sweep, Prune, Reports)) {
      assertThat(andBack(job)).isSameAs(job)
    }
  }

  data class Login(val user: String, @Secret val password: String) : Idle {
    val header by lazy { "$user:$password" }
  }

  @Test
  fun `a secret constructor property is masked, also after a lazy one has used it`() {
    val login = Login("ann", "hunter2")

    assertThat(login.header).isEqualTo(andBack(login).header)
    assertThat(codec.describe(store(login))).isEqualTo("""{"user":"ann","password":"***"}""")
    assertThat(Text.describe(login)).contains("ann").doesNotContain("hunter2")
  }

  data class Greet(val name: String) : Idle {
    var times = 1
    val loud by lazy { name.uppercase() }
    @Transient val text = StringBuilder(name)
  }

  @Test
  fun `a data class is made by its constructor, and then given its other properties`() {
    val back = andBack(Greet("ann").apply { times = 2 })

    assertThat(listOf(back.times, back.loud, back.text.toString())).containsExactly(2, "ANN", "ann")
  }

  class Plain(val name: String) : Idle

  class PlainLazy(val name: String) : Idle {
    @delegate:Transient val loud by lazy { name.uppercase() }
  }

  @Test
  fun `a plain class comes back, unless it would lose a lazy property`() {
    assertThat(andBack(Plain("ann")).name).isEqualTo("ann")
    assertRefused(PlainLazy("ann"), "loud", "by lazy", "data class")
  }

  data class Grown(@JsonAlias("address") val to: String, val copy: Optional<String>) : Idle

  @Test
  fun `a changed class follows the rules for records`() {
    assertThat(read<Grown>("""{"address":"ann"}""")).isEqualTo(Grown("ann", Optional.empty()))
    assertThat(read<Mail>("""{"to":"ann"}""")).isInstanceOf(Unreadable::class.java)
    assertThat(read<One>("""{"text":null}""")).isInstanceOf(Unreadable::class.java)
  }

  @Test
  fun `lambdas and object expressions are refused`() {
    assertRefused(Job {}, "lambda")
    assertRefused(object : Idle {}, "anonymous")
  }

  @JvmInline value class ApiKey(@Secret val text: String)

  data class Call(val user: String, val key: ApiKey, val spare: List<ApiKey>) : Idle

  @Test
  fun `a secret in a value class is masked`() {
    val job = Call("ann", ApiKey("hunter2"), listOf(ApiKey("hunter3")))

    assertComesBack(job)
    assertThat(codec.describe(store(job))).contains("ann").doesNotContain("hunter")
    assertThat(Text.describe(job)).contains("ann").doesNotContain("hunter")
  }
}
