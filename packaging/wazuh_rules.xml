<!-- Rules for NeuroPulse's EVE events. They refine 86601, Wazuh's rule for any Suricata alert.
     They are for Wazuh 4. Wazuh 5 has no rules in XML. -->
<group name="ids,neuropulse,">
  <!-- Of the rules under one parent, Wazuh takes the first that matches: level 0, then the highest.
       So this one comes before the stock rules 99915 to 99918, which have the level 9. -->
  <rule id="119008" level="0">
    <if_sid>86601</if_sid>
    <field name="alert.signature">^NeuroPulse</field>
    <description>NeuroPulse events</description>
  </rule>

  <rule id="119000" level="3">
    <if_sid>119008</if_sid>
    <description>$(alert.signature) is updated or closed</description>
  </rule>

  <!-- An update or a closing stops at the rule above. Unknown and taught classes stop at this one. -->
  <rule id="119001" level="7">
    <if_sid>119000</if_sid>
    <match negate="yes">"status":["updated"]|"status":["closed"]</match>
    <description>$(alert.signature)</description>
  </rule>

  <rule id="119002" level="6">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900001$</field>
    <description>NeuroPulse: $(src_ip) is scanning</description>
    <mitre><id>T1046</id></mitre>
  </rule>

  <rule id="119007" level="4">
    <if_sid>119002</if_sid>
    <match>"direction":["inbound"]</match>
    <description>NeuroPulse: the stranger $(src_ip) is scanning</description>
    <mitre><id>T1046</id></mitre>
  </rule>

  <rule id="119003" level="10">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900002$</field>
    <description>NeuroPulse: $(dest_ip) is being flooded</description>
    <mitre><id>T1498</id></mitre>
  </rule>

  <rule id="119004" level="10">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900003$</field>
    <description>NeuroPulse: $(src_ip) is guessing passwords at $(dest_ip)</description>
    <mitre><id>T1110</id></mitre>
  </rule>

  <rule id="119005" level="12">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900004$</field>
    <description>NeuroPulse: $(src_ip) is beaconing to $(dest_ip)</description>
    <mitre><id>T1071</id></mitre>
  </rule>

  <rule id="119006" level="12">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900005$</field>
    <description>NeuroPulse: $(src_ip) is tunnelling to $(dest_ip)</description>
    <mitre><id>T1572</id></mitre>
  </rule>

  <rule id="119009" level="12">
    <if_sid>119001</if_sid>
    <field name="alert.signature_id">^1900006$</field>
    <description>NeuroPulse: traffic from $(src_ip) to $(dest_ip) matches a list of indicators</description>
  </rule>

  <rule id="119010" level="5">
    <if_sid>119009</if_sid>
    <match>"direction":["inbound"]</match>
    <description>NeuroPulse: the stranger $(src_ip) matches a list of indicators</description>
  </rule>
</group>
